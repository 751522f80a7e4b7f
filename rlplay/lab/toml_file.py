from rtoml import loads as read_toml
from rlplay.lab.level_file import _convert as convert, _respell as respell

__all__ = ["convert", "read_toml", "respell"]
