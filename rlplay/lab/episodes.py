"""Learning from recorded episodes, as a homework problem asks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rlplay.agents import LEARNERS, model_based
from rlplay.agents.follower import OPTIMAL, RANDOM
from rlplay.agents.model import Observer
from rlplay.agents.options import EXPLORING
from rlplay.agents.tabular import tables
from rlplay.core.agent import Brief, Learner, Sighting
from rlplay.core.equation import Equation
from rlplay.core.errors import InputError, printable, quote, unknown
from rlplay.core.journal import last_updates, new_journal
from rlplay.core.kernel import quickest
from rlplay.core.mdp import evenly, legal
from rlplay.core.options import GAMMA, POLICY, Option, Values, defaults, read_options
from rlplay.core.rng import stream
from rlplay.lab.engine import PLAIN_SECONDS_PER_STEP
from rlplay.lab.files import read_text
from rlplay.lab.log_file import MOST_MEGABYTES, Log, read_log
from rlplay.lab.settings import OPTIONS, find_learner, read_seed, select_strategy, split_agent
from rlplay.lab.tape import Recording, replay
from rlplay.planning.bellman import Bellman
from rlplay.planning.optimum import optimum
from rlplay.planning.planners import Sweep
from rlplay.planning.sums import action_sums
from rlplay.worlds.table import Row, read_amount, tabulate

MOST_EXPLAINED = 100_000  # transitions
LOG_LEARNERS = [name for name, x in LEARNERS.items() if x.tabular and x not in (RANDOM, OPTIMAL)]


class Worked(NamedTuple):
    """A transition of the log, and the updates that it caused."""

    episode: int
    transition: tuple[str, str, str, float]
    updates: list[Equation]


@dataclass(frozen=True)
class Learned:
    agent: str
    options: Values
    seed: int | None  # if the learner drew anything at random
    steps: int
    episodes: int
    values: dict[str, float | None]
    q: dict[str, dict[str, float | None]] | None
    sightings: dict[str, dict[str, list[tuple[str, Sighting]]]] | None = field(repr=False)
    working: list[Worked] = field(repr=False)
    sums: list[Equation] = field(repr=False)  # of a solved model

    @property
    def model(self) -> dict[str, dict[str, dict[str, float]]] | None:
        """T̂, as {state: {action: {next: probability}}}."""
        if self.sightings is None:
            return None
        model: dict[str, dict[str, dict[str, float]]] = {}
        for state, actions in self.sightings.items():
            for action, seen in actions.items():
                chances = model.setdefault(state, {}).setdefault(action, {})
                for after, sighting in seen:
                    chances[after] = chances.get(after, 0.0) + sighting.prob
        return model

    def report(self) -> dict[str, Any]:
        """What `rlplay learn --json` prints."""
        keys = ("agent", "options", "seed", "steps", "episodes", "values", "q", "model")
        report = {key: value for key in keys if (value := getattr(self, key)) is not None}
        updates = [equation._asdict() for step in self.working for equation in step.updates]
        updates += [equation._asdict() for equation in self.sums]
        return report | ({"updates": updates} if self.working else {})


def open_log(path: str | PathLike[str]) -> Log:
    try:
        return read_log(read_text(Path(path), MOST_MEGABYTES))
    except InputError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None


def log_options(learner: Learner) -> tuple[Option, ...]:
    """The log has chosen the actions, so options about choosing them have no use."""
    unused = {POLICY.name, *(() if learner.learns_by_strategy else defaults(EXPLORING))}
    return (GAMMA, *(option for option in learner.options if option.name not in unused))


def _settle(agent: str, flags: Mapping[str, object]) -> tuple[Learner, dict[str, Any]]:
    name, given = split_agent(agent)
    learner, implied = find_learner(name)
    if learner.name not in LOG_LEARNERS:
        raise InputError(
            f"{learner.name} does not learn from a log. Choose from: {', '.join(LOG_LEARNERS)}."
        )
    options = defaults(log_options(learner)) | {GAMMA.name: 1.0}
    for layer in (read_options(flags, OPTIONS), read_options({**implied, **given}, OPTIONS)):
        for key in layer.keys() - options.keys():
            raise InputError(
                f"Nothing here uses {key}. On a log, {learner.name} has: {', '.join(options)}."
            )
        options |= select_strategy(layer) if "explore" in options else layer
    return learner, options


def _find(what: str, given: str, names: Sequence[str]) -> int:
    for at, name in enumerate(names):
        if name.casefold() == given.strip().casefold():
            return at
    raise unknown(f"{what} in initial:", given, names)


def _preset(agent: Any, recording: Recording, initial: Mapping[str, float]) -> None:
    """`D` sets V(D), or every Q(D,·); `D:east` sets one Q."""
    for key, value in initial.items():
        state, _, action = key.partition(":")
        s = _find("state", state, recording.names)
        if hasattr(agent, "v"):
            if action:
                raise InputError(f"This learner keeps no Q, so initial cannot set {quote(key)}.")
            agent.v[s] = value
        else:
            a = _find("action", action, recording.actions(s)) if action else slice(None)
            for table in tables(agent):
                table.q[s, a] = value


def _solve_model(agent: Any, recording: Recording, gamma: float) -> Sweep:
    """Solve the learned model exactly. An action that was never taken keeps its first value."""
    rows = []
    for s, count in enumerate(recording.choices.tolist()):
        for a in range(count):
            seen = model_based.LEARNER.model(agent, s, a)
            rows += [Row(s, str(a), x.s2, x.prob, x.reward, x.done) for x in seen]
            if not seen:
                rows.append(Row(s, str(a), s, 1.0, agent.table.q[s, a], True))
    starts = dict.fromkeys(np.flatnonzero(recording.choices).tolist(), 1.0)
    model = Bellman(tabulate(len(recording.names), rows, starts)[0], gamma)
    v = optimum(model).v
    agent.table.q[...] = model.q(v)
    return Sweep(0, v, agent.table.q, v, model, None)


def _by_action(recording: Recording, entry: Any) -> dict[str, dict[str, Any]]:
    return {
        recording.name(s): {name: entry(s, a) for a, name in enumerate(actions)}
        for s, actions in enumerate(recording.listed)
        if actions
    }


def learn(
    log: Log | str | PathLike[str],
    agent: str = "direct",
    initial: Mapping[str, object] | None = None,
    actions: Sequence[str] = (),
    explain: bool = False,
    seed: int | None = None,
    **options: object,
) -> Learned:
    """One learner's answer to a log of episodes. γ is 1 unless it is given."""
    log = log if isinstance(log, Log) else open_log(log)
    learner, settled = _settle(agent, options)
    given = {key: read_amount(value, f"initial {key}") for key, value in (initial or {}).items()}
    valued = {_find("state", key.partition(":")[0], log.states) for key in given}
    recording = Recording(log, valued, actions)
    tape, choices, width = recording.tape, recording.choices, recording.width
    steps, longest = len(tape.s), int(np.bincount(tape.episode).max())
    if explain and steps > MOST_EXPLAINED:
        raise InputError(
            f"explain is limited to {MOST_EXPLAINED:,} transitions, and the log has {steps:,}."
        )

    def unknown_here() -> NoReturn:
        raise InputError("A log has neither a true model nor features.")

    told = {POLICY.name: None, "max_steps": longest, **settled, **learner.fixed}
    brief = Brief(
        choices,
        width,
        told,
        steps,
        lambda _: evenly(legal(choices, width)),
        unknown_here,
        unknown_here,
        recording,
    )
    mind: Any = learner.build(brief)
    _preset(mind, recording, given)

    seed = read_seed(seed)
    rng = stream(seed, "agent")
    journal = new_journal(
        len(choices), width, 2 * longest + 1 + settled.get("planning_steps", 0) if explain else 1
    )
    # A model is solved once, exactly, at the end.
    listener = Observer(mind.model) if learner is model_based.LEARNER else mind
    args = tape, listener, journal, rng, 0, steps
    play = quickest(replay, args, steps * PLAIN_SECONDS_PER_STEP)
    working = []
    for first, stop in ((i, i + 1) for i in range(steps)) if explain else [(0, steps)]:
        play(tape, listener, journal, rng, first, stop)
        if explain:
            s, a, s2 = (int(column[first]) for column in (tape.s, tape.a, tape.s2))
            said = (
                recording.name(s),
                recording.symbol(s, a),
                recording.name(s2),
                float(tape.r[first]),
            )
            updates = [learner.explain(update, recording) for update in last_updates(journal)]
            working.append(Worked(int(tape.episode[first]), said, updates))
    sums = []
    if listener is not mind:
        solved = _solve_model(mind, recording, settled[GAMMA.name])
        for s, a in np.argwhere(mind.model.tries).tolist() if explain else ():
            name = f"Q({recording.name(s)},{recording.symbol(s, a)})"
            sums.append(next(action_sums(solved, s, a, name)))

    readouts, everywhere = learner.readouts(mind), np.arange(len(choices))
    values = dict(zip(recording.names, readouts["values"].read(everywhere).tolist(), strict=True))
    q = sightings = None
    if "q" in readouts:
        q = _by_action(recording, readouts["q"].read(everywhere).item)
    if learner.model(mind, 0, 0) is not None:
        sightings = _by_action(
            recording,
            lambda s, a: [(recording.name(x.s2), x) for x in learner.model(mind, s, a) or ()],
        )
    episodes = int(tape.episode[-1])
    return Learned(
        learner.name,
        settled,
        seed if learner.draws else None,
        steps,
        episodes,
        values,
        q,
        sightings,
        working,
        sums,
    )
