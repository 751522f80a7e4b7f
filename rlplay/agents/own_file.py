"""Runs the file of a user's own agent, and points at their line when it fails."""

import inspect
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from rlplay.core.errors import HaltError, InputError, printable


@contextmanager
def errors_at_users_line(path: Path, kind: type[InputError] = HaltError) -> Iterator[None]:
    """Turn whatever the user's code raises into a message that points at their line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        place, code, what = "", "", f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == str(path):
            place, code, what = f", line {error.lineno}", error.text or "", error.msg
        elif frames:
            place, code = f", line {frames[-1].lineno}, in {frames[-1].name}", frames[-1].line or ""
        lines = f"{path.name}{place}: {what}"[:300], f"    {code.strip()[:200]}"
        raise kind("\n".join(map(printable, lines)).rstrip()) from error


def load_class(path: Path, generator: random.Random) -> type:
    """Each run has a copy of the module, whose `random` is its own and follows its seed."""
    module = ModuleType(f"rlplay_agent_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    vars(module)["print"] = lambda *words, **how: print(*words, **{"file": sys.stderr, **how})
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the files beside it
    with errors_at_users_line(path, InputError):
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    for name, value in list(vars(module).items()):
        if value is random:
            setattr(module, name, generator)
        elif getattr(value, "__self__", None) is vars(random)["_inst"]:
            setattr(module, name, getattr(generator, value.__name__))
    classes = [
        c for c in vars(module).values() if inspect.isclass(c) and c.__module__ == module.__name__
    ]
    able = [c for c in classes if hasattr(c, "act") and hasattr(c, "learn")]
    if not able:
        raise InputError(
            f"{path.name} has no class with the methods act(state, actions) and "
            "learn(state, action, reward, next_state, next_actions)."
        )
    return able[-1]
