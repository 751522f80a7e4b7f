"""Reads a user's text file, up to a limit."""

from pathlib import Path

from rlplay.core.errors import InputError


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
