"""Reading and writing users' files: within limits, whole or not at all, and never over another."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from os import PathLike
from pathlib import Path

from rlplay.core.errors import InputError, printable

File = str | PathLike[str]


def read_text(path: Path, most_megabytes: int) -> str:
    most = most_megabytes * 2**20
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
        if len(data) > most:
            raise InputError(f"The file is larger than the limit of {most_megabytes} MB.")
        text = data.decode("utf-8-sig")
        if "\0" in text:  # UTF-16 with no byte-order mark happens to decode
            raise UnicodeError
    except OSError as error:
        raise InputError(f"Cannot read the file: {error.strerror}.") from None
    except UnicodeError:
        raise InputError("This is not UTF-8 text. Save it as UTF-8 and try again.") from None
    return text


@contextmanager
def writing(path: File) -> Iterator[Path]:
    try:
        yield Path(path)
    except FileExistsError:
        raise InputError(f"{printable(str(path))} exists already. Choose another name.") from None
    except OSError as error:
        raise InputError(f"Cannot write {printable(str(path))}: {error.strerror}.") from None


def check_writable(path: File, overwrite: bool = True) -> None:
    """Leaves the file as it was."""
    with writing(path) as file:
        existed = file.exists()
        file.open("a" if overwrite else "x").close()
        if not existed:
            file.resolve().unlink()


def write_whole(path: File, data: bytes, overwrite: bool) -> None:
    with writing(path) as file:
        draft = file.with_name(f".{file.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as out:
                out.write(data)
                out.flush()
                os.fsync(out.fileno())
            if not overwrite:
                file.touch(exist_ok=False)  # claims the name
            draft.replace(file)
        finally:
            with suppress(OSError):
                draft.unlink()


def unused_name(stem: str, suffix: str) -> Path:
    """In the current folder."""
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-")[:80]
    paths = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{suffix}") for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def as_text(text: str) -> str:
    """For a CSV file: a spreadsheet would take some text for a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
