"""The program that runs one student's file. It is told what to call, and never what is right.

It imports nothing from rlplay, so that it starts without waiting for NumPy.
"""

import base64
import codecs
import inspect
import json
import linecache
import math
import os
import pickle
import random
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

MOST_OUTPUT = 8 * 2**20  # bytes in any one file that the process writes


class FormError(Exception):
    """The file does not have the form that the task asks for."""


class State(str):
    observation: object


def _set_limits(seconds: int, megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_CPU, seconds + 1),  # in case the grader itself is killed
            (resource.RLIMIT_DATA, megabytes * 2**20),
            (resource.RLIMIT_FSIZE, MOST_OUTPUT),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError, OSError):  # a lower limit is set, or the system has none
                resource.setrlimit(kind, (most, most))


def _source(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeError):
        return data.decode("cp1252", "replace")


def _load(path: Path) -> ModuleType:
    module, source = ModuleType("submission"), _source(path.read_bytes())
    module.__file__, sys.modules[module.__name__] = str(path), module
    sys.argv = [str(path)]
    sys.path.append(str(path.parent))  # for the files beside it
    linecache.cache[str(path)] = len(source), None, source.splitlines(True), str(path)
    exec(compile(source, path, "exec"), vars(module))
    return module


def _describe(error: BaseException, path: Path) -> str:
    if isinstance(error, FormError):
        return str(error)
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return f"Line {error.lineno}: {error.msg}\n    {(error.text or '').strip()}"
    what = f"{type(error).__name__}: {str(error)[:200]}".removesuffix(": ")
    if isinstance(error, MemoryError):
        what = "it needs more memory than the limit"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    if not frames:
        return what
    return f"Line {frames[-1].lineno}, in {frames[-1].name}: {what}\n    {frames[-1].line}"


def _number(name: str, x: Any) -> float:
    with suppress(TypeError, ValueError):
        if not isinstance(x, str) and math.isfinite(x):
            return float(x)
    raise FormError(f"{name} is {x!r:.60}. It must be a finite number.")


def _action(method: str, action: Any, actions: list[str]) -> str:
    if isinstance(action, str) and action in actions:
        return str(action)
    raise FormError(f"{method} returned {action!r:.60}. Return one of: {', '.join(actions)}.")


class Calls:
    """Each public method is a call that a check may ask for. It yields the call's answers."""

    def __init__(self, path: Path) -> None:
        self.path, self.module = path, _load(path)
        self.own_features = getattr(self.module, "features", None)
        self.agent: Any = None

    def _new_agent(self, options: dict[str, float], needs: str = "") -> None:
        classes = [
            x
            for x in vars(self.module).values()
            if inspect.isclass(x) and x.__module__ == self.module.__name__ and hasattr(x, "learn")
        ]
        if not classes:
            raise FormError(
                f"The file has {needs}no class with a method "
                "learn(state, action, reward, next_state, next_actions)."
            )
        kind = ([x for x in classes if hasattr(x, "act")] or classes)[-1]
        named = inspect.signature(kind).parameters
        takes_any = any(p.kind is p.VAR_KEYWORD for p in named.values())
        if not takes_any and (missing := [name for name in options if name not in named]):
            raise FormError(f"{kind.__name__}.__init__ must take {' and '.join(missing)}.")
        offered = {"gamma": 0.9, "max_steps": 1000, "seed": random.randrange(2**31)}
        if features := getattr(self.module, "features", None):
            offered["features"] = features
        self.agent = kind(**{k: x for k, x in offered.items() if k in named} | options)

    def _act(self, state: str, actions: list[str]) -> str:
        return _action(f"In {state}, act", self.agent.act(state, list(actions)), actions)

    def _look_up(self, attribute: str, key: list[str]) -> float:
        """In any of the forms that the manual allows. What is absent is 0."""
        table: Any = getattr(self.agent, attribute, None)
        if callable(table):
            x = table(*key)
        elif not hasattr(table, "get"):
            raise FormError(f"Your agent needs an attribute {attribute}: a dict or a method.")
        elif len(key) == 1:
            x = table.get(key[0], 0)
        else:
            x = table.get(tuple(key), (table.get(key[0]) or {}).get(key[1], 0))
        return _number(f"{attribute}({', '.join(key)})", x)

    def create(self, options: dict[str, float], features: Any) -> Iterator[Any]:
        # A table that belongs to the class is new only if the file is run again.
        own = getattr(self.agent, "__dict__", {})
        if any(isinstance(getattr(self.agent, x, 0), dict) and x not in own for x in "qvw"):
            self.module = _load(self.path)
        if features:
            vars(self.module)["features"] = lambda state, action: dict(features[state][action])
        self._new_agent(options)
        yield from ()

    def read(self, attribute: str, keys: list[list[str]]) -> Iterator[Any]:
        yield {"numbers": [self._look_up(attribute, key) for key in keys]}

    def step(
        self, s: str, actions: list[str], a: str | None, r: float, s2: str, actions2: list[str]
    ) -> Iterator[Any]:
        """With no action `a`, the agent chooses it."""
        if a is None:
            a = self._act(s, actions)
        else:
            with suppress(Exception):  # it may set up its tables here; other checks grade `act`
                self._act(s, actions)
        self.agent.learn(s, a, r, s2, list(actions2))
        yield {"actions": [a]}

    def act(self, s: str, actions: list[str], times: int, before: list[Any]) -> Iterator[Any]:
        """`before` is a step to learn from before each choice, if any."""
        chosen = []
        for _ in range(times):
            if before:
                self.agent.learn(*before, s, list(actions))
            chosen.append(self._act(s, actions))
        yield {"actions": chosen}

    def features(self, pickled: str) -> Iterator[Any]:
        if not self.own_features:
            raise FormError("The file has no function features(state, action).")
        for name, observation, actions in pickle.loads(base64.b64decode(pickled)):
            state, found = State(name), []
            state.observation = observation
            for action in actions:
                f = self.own_features(state, action)
                if not isinstance(f, Mapping):
                    raise FormError(f"features returned {f!r:.60}. Return {{name: number}}.")
                found.append({str(k): _number(f"The feature {k}", x) for k, x in f.items()})
            yield {"features": found}

    def sweep(self, model: Any, v: dict[str, float], gamma: float) -> Iterator[Any]:
        if not hasattr(self.module, "sweep"):
            raise FormError("The file has no function sweep(mdp, v, gamma).")
        mdp = SimpleNamespace(
            states=list(model),
            actions=lambda state: list(model[state]),
            outcomes=lambda state, action: list(map(tuple, model[state][action])),
        )
        new = self.module.sweep(mdp, v, gamma)
        if not isinstance(new, Mapping):
            raise FormError(f"sweep returned {new!r:.60}. Return a dict {{state: value}}.")
        for state in model:
            if state not in new:
                raise FormError(f"sweep's dict has no value for {state}. It needs every state.")
        for values in (new, v):
            yield {"numbers": [_number(f"V({s})", values.get(s)) for s in model]}

    def choose(self, q: dict[str, float], n: dict[str, int], c: float) -> Iterator[Any]:
        actions = list(q)
        if hasattr(self.module, "choose"):
            action = self.module.choose(list(actions), q, n, c=c)
            yield {"actions": [_action("choose", action, actions)]}
            return
        self._new_agent({"c": c}, "no function choose(actions, q, n, c), and ")
        for a in actions:
            for i in range(n[a]):  # these rewards have the mean q[a]
                list(self.step("bandit", actions, a, q[a] + i - (n[a] - 1) / 2, "bandit", []))
        yield {"actions": [self._act("bandit", actions)]}


def _replies(path: Path, scripts: list[Any], seed: int) -> Iterator[dict[str, Any]]:
    random.seed(seed)
    try:
        calls = Calls(path)
    except BaseException as error:
        yield from [{"error": _describe(error, path)}] * len(scripts)
        return
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed % 2**32)
    for script in scripts:
        reply: dict[str, Any]
        try:
            reply = {"answers": [x for name, *args in script for x in getattr(calls, name)(*args)]}
        except BaseException as error:
            reply = {"error": _describe(error, path)}
        yield reply


def main(file: str, scripts: str, replies: str, seed: str, seconds: str, megabytes: str) -> None:
    _set_limits(int(seconds), int(megabytes))
    with Path(replies).open("wb", buffering=0) as out:
        for reply in _replies(Path(file), json.loads(Path(scripts).read_bytes()), int(seed)):
            out.write(json.dumps(reply, ensure_ascii=False).encode(errors="replace") + b"\n")
    os._exit(0)  # a normal exit would wait for the student's threads


if __name__ == "__main__":
    main(*sys.argv[1:])
