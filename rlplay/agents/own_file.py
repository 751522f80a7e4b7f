"""Loads a user's own code, and points at their line when it fails."""

import codecs
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from rlplay.core.errors import HaltError, InputError, printable, quote
from rlplay.core.options import Number, Option

FAULTS = Exception, SystemExit  # all that their code may raise, except Ctrl-C
AGENT, PLANNER, STRATEGY, FEATURES = "agent", "sweep", "choose", "features"
FORMS = (
    "class with the methods act(state, actions) and learn(state, action, reward, next_state, "
    "next_actions), and no function sweep, choose or features"
)


def _told(error: BaseException, files: Container[str], name: str) -> str:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in files]
    place, code, what = "", "", f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename and error.filename in files:
        place, code, what = f", line {error.lineno}", error.text or "", error.msg
    elif frames:
        place, code = f", line {frames[-1].lineno}, in {frames[-1].name}", frames[-1].line or ""
    lines = f"{name}{place}: {what}"[:300], f"    {code.strip()[:200]}"
    return "\n".join(map(printable, lines)).rstrip()


class Loaded(NamedTuple):
    form: str
    main: Any  # the class or the function
    features: Callable[[str, str], Any] | None  # the function of that name beside it


class Code:
    """A class or a function that is loaded already, such as one from a notebook's cell."""

    shares_random = True  # it draws from the `random` module itself

    def __init__(self, thing: Any) -> None:
        self._thing, self.name = thing, str(thing.__name__)
        parts = (x for kind in getattr(thing, "__mro__", ()) for x in vars(kind).values())
        functions = [x for x in (thing, *parts) if inspect.isfunction(x)]
        self.files = {function.__code__.co_filename for function in functions}
        self._beside = functions[0].__globals__ if functions else {}

    def fault(self, error: BaseException, kind: type[InputError] = HaltError) -> InputError:
        """Whatever their code raised, as a message that points at their line."""
        return kind(_told(error, self.files, self.name))

    @contextmanager
    def errors_at_its_line(self, kind: type[InputError] = HaltError) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            raise self.fault(error, kind) from error

    def load(self, generator: random.Random) -> Loaded:
        if inspect.isclass(self._thing) and hasattr(self._thing, "learn"):
            return Loaded(AGENT, self._thing, self._beside.get(FEATURES))
        if self.name in (PLANNER, STRATEGY, FEATURES):
            return Loaded(self.name, self._thing, self._thing if self.name == FEATURES else None)
        raise InputError(f"{printable(self.name)} is no {FORMS}.")


class FileCode(Code):
    """Only a name that the user gives as AGENT may reach here. The file is read once."""

    shares_random = False

    def __init__(self, file: str) -> None:
        self._path = path = Path(file).absolute()
        self.name, self.files = path.name, {str(path)}
        if not path.is_file():
            raise InputError(f"There is no agent file {printable(file)}.")
        with self.errors_at_its_line(InputError):
            data = path.read_bytes()
            is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            self._code = compile(data.decode("utf-16") if is_utf16 else data, path, "exec")

    def _run(self, generator: random.Random) -> ModuleType:
        """Each run has a copy of the module, whose `random` is its own and follows its seed."""
        path = self._path
        module = ModuleType(f"rlplay_agent_{path.stem}")
        module.__file__, sys.modules[module.__name__] = str(path), module
        vars(module)["print"] = lambda *words, **how: print(*words, **{"file": sys.stderr, **how})
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # for the files beside it
        with self.errors_at_its_line(InputError):
            exec(self._code, vars(module))
        for name, value in list(vars(module).items()):
            if value is random:
                setattr(module, name, generator)
            elif getattr(value, "__self__", None) is vars(random)["_inst"]:
                setattr(module, name, getattr(generator, value.__name__))
        return module

    def load(self, generator: random.Random) -> Loaded:
        module = self._run(generator)
        names = vars(module)
        own = [c for c in names.values() if inspect.isclass(c) and c.__module__ == module.__name__]
        learners = [c for c in own if hasattr(c, "learn")]
        if agents := [c for c in learners if hasattr(c, "act")] or learners:
            return Loaded(AGENT, agents[-1], names.get(FEATURES))
        for form in (PLANNER, STRATEGY, FEATURES):
            if callable(names.get(form)):
                return Loaded(form, names[form], names.get(FEATURES))
        raise InputError(f"{self.name} has no {FORMS}.")


def options_of(thing: Any, left_out: Container[str] = ()) -> tuple[Option, ...]:
    """Each argument that has a number for its default."""

    def option(name: str, default: float) -> Option:
        whole, sizes = isinstance(default, int), (0.1, 0.2, 0.5, 1, 2, 5, 10)
        presets = {type(default)(f"{(default or 1) * x:.{0 if whole else 6}f}") for x in sizes}
        about = f"An argument of your {printable(thing.__name__)}."
        return Number(name, about, default, tuple(sorted({0, *presets})), whole=whole)

    return tuple(
        option(name, p.default)
        for name, p in inspect.signature(thing).parameters.items()
        if type(p.default) in (int, float) and name not in left_out and name.islower()
    )


def returned(x: object) -> str:
    return "returned nothing" if x is None else f"returned {quote(x)}"


def about(thing: Any, otherwise: str) -> str:
    return printable(" ".join((thing.__doc__ or otherwise).split()))
