"""Reading and writing users' files: within limits, whole or not at all, and never over another."""

import codecs
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

import platformdirs

from rlplay.core.errors import InputError, printable

File = str | PathLike[str]

# A spreadsheet may split at a semicolon or a tab too, whatever the file's own separator is.
_CELL_START = r"(?:^|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=['"\s]*+[-=+@＝＋－＠])"""


def read_text(path: Path, most_megabytes: int) -> str:
    most = most_megabytes * 2**20
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = b"" if size > most else file.read(most + 1)
        if max(size, len(data)) > most:
            raise InputError(f"The file is larger than the limit of {most_megabytes} MB.")
        if data.startswith(b"PK\3\4"):
            raise InputError(
                "This is not UTF-8 text. Save a spreadsheet as CSV UTF-8; "
                "for a saved run, use: rlplay open"
            )
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # PowerShell's `>`
        text = data.decode("utf-16" if is_utf16 else "utf-8-sig")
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


def _is_stream(file: Path) -> bool:
    """Such as /dev/stdout, which is written to and never replaced."""
    named = file.parent in (Path("/dev"), Path("/dev/fd"))  # it may lead to an ordinary file
    return file.is_fifo() or file.is_char_device() or (named and file.exists())


@contextmanager
def _temporary_copy(file: Path, data: bytes, overwrite: bool) -> Iterator[tuple[Path, Path]]:
    """Writes the data beside `file`. Yields that new file, and `file` with any link followed."""
    if not overwrite and os.path.lexists(file):
        raise FileExistsError
    target = Path(os.path.realpath(file))
    with suppress(FileNotFoundError):
        target.open("r+b").close()  # renaming would replace even a read-only file
        if target.suffix.lower() == ".py":  # an agent, and nothing here writes Python
            raise FileExistsError
    temporary = target.with_name(f".rlplay-{os.urandom(6).hex()}.part")
    try:
        with temporary.open("xb") as out:
            with suppress(OSError):
                shutil.copymode(target, temporary)
            out.write(data)
            out.flush()
            os.fsync(out.fileno())
        yield temporary, target
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_writable(path: File, overwrite: bool = True) -> None:
    """Leaves the file as it was."""
    with writing(path) as file:
        if not (overwrite and _is_stream(file)):
            with _temporary_copy(file, b"\n", overwrite):
                pass


def may_replace(path: File, overwrite: bool, is_own: Callable[[Path], bool] | None = None) -> bool:
    """The `overwrite` for `write_whole`. `is_own` recognises the command's earlier output."""
    with writing(path) as file:
        if is_own and not overwrite and file.exists():
            overwrite = not file.is_file() or not file.stat().st_size or is_own(file)
        if not overwrite and file.is_file() and file.suffix.lower() != ".py":
            other = ", and it is not an earlier result of this kind" if is_own else ""
            raise InputError(
                f"{printable(str(path))} exists already{other}. Choose another name, "
                "or add --overwrite (in Python, overwrite=True)."
            )
    return overwrite


def _replace(temporary: Path, target: Path) -> None:
    """Windows refuses while a program, such as a virus scanner, has one of them open."""
    for _ in range(10):
        with suppress(PermissionError):
            temporary.replace(target)
            return
        time.sleep(0.02)
    temporary.replace(target)


def write_whole(path: File, data: bytes, overwrite: bool) -> None:
    with writing(path) as file:
        if overwrite and _is_stream(file):
            with file.open("ab") as out:
                out.write(data)
            return
        with _temporary_copy(file, data, overwrite) as (temporary, target):
            if not overwrite:
                target.touch(exist_ok=False)  # claims the name
            _replace(temporary, target)


def state_folder() -> Path:
    """Where the app keeps what nobody asked it to save: progress, drafts and recent runs."""
    try:
        return platformdirs.user_state_path("rlplay")
    except RuntimeError:  # as for a guest
        raise InputError("There is no home folder to keep things in.") from None


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def unused_name(stem: str, suffix: str) -> Path:
    """In the current folder."""
    stem = re.sub(r"[^\w-]+", "-", stem).strip("-")[:60]  # at most 240 bytes
    path, number = Path(stem + suffix), 1
    while os.path.lexists(path):
        number += 1
        path = Path(f"{stem}-{number}{suffix}")
    return path


def as_text(text: str) -> str:
    """For a CSV file: an apostrophe keeps a spreadsheet from taking text for a formula."""
    return re.sub(_CELL_START + _FORMULA, "'", text)


def from_text(text: str) -> str:
    """Undoes `as_text`."""
    return re.sub(f"{_CELL_START}'{_FORMULA}", "", text) if "'" in text else text
