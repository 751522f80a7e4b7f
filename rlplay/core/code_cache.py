"""Machine code on disk. A cache that is damaged or cannot be written only costs time."""

import functools
import hashlib
import inspect
import os
import sys
from contextlib import suppress
from pathlib import Path

SEAL_BYTES = 32
UNUSABLE = (OSError, RuntimeError)  # the second: there is no home folder

fixed_folder: Path | None = None


@functools.cache
def _edition() -> str:
    """A function's machine code depends on all that it calls, so any edit starts a new cache."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256(sys.version.encode())
    for part in ("core", "planning", "worlds", "agents", "lab", "logs", "experiments"):
        for source in sorted((package / part).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def versioned_name(kind: type) -> str:
    """A class's name, which changes when its file or a base's file does, wherever that is."""
    files = (Path(inspect.getfile(base)) for base in kind.__mro__ if base is not object)
    digest = hashlib.sha256(kind.__qualname__.encode() + b"".join(map(Path.read_bytes, files)))
    return f"{kind.__name__}_{digest.hexdigest()[:12]}"


def _folder() -> Path:
    import platformdirs  # a small job never gets here

    return fixed_folder or platformdirs.user_cache_path("rlplay") / _edition()


def fix_folder() -> None:
    """Make the folder, and keep to it when the environment no longer says where it is."""
    global fixed_folder
    with suppress(*UNUSABLE):
        fixed_folder = _folder().resolve()
        fixed_folder.mkdir(parents=True, exist_ok=True)


def _path(*names: str) -> Path:
    """A folder for each key, and in it a file for each stamp: computers may share a home."""
    return _folder().joinpath(*(hashlib.sha256(name.encode()).hexdigest()[:16] for name in names))


def _seal(stamp: str, code: bytes) -> bytes:
    return hashlib.sha256(stamp.encode() + code).digest()


def holds(key: str) -> bool:
    """Under any stamp. To know its own, a process would have to load Numba."""
    with suppress(*UNUSABLE):
        return os.access(_path(key), os.R_OK)
    return False


def read(key: str, stamp: str) -> bytes | None:
    """What was written under this key and stamp, if every bit of it is still there."""
    with suppress(*UNUSABLE):
        sealed = _path(key, stamp).read_bytes()
        seal, code = sealed[:SEAL_BYTES], sealed[SEAL_BYTES:]
        if seal == _seal(stamp, code):
            return code
    return None


def write(key: str, stamp: str, code: bytes) -> None:
    """Two processes may write at once: a mixture of their bytes fails the seal."""
    with suppress(*UNUSABLE):
        _path(key).mkdir(parents=True, exist_ok=True)
        _path(key, stamp).write_bytes(_seal(stamp, code) + code)
