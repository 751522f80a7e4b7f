"""Learning from recorded episodes, as a homework problem asks."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from rlplay.agents import LEARNERS, model_based
from rlplay.agents.follower import OPTIMAL, RANDOM
from rlplay.agents.model import Observer
from rlplay.agents.options import EXPLORING
from rlplay.agents.tabular import tables
from rlplay.core.agent import Brief, Learner, Listener, Sighting
from rlplay.core.errors import InputError, printable, quote, unknown
from rlplay.core.journal import last_updates, new_journal
from rlplay.core.kernel import quickest
from rlplay.core.mdp import evenly, legal
from rlplay.core.options import GAMMA, POLICY, Option, Values, defaults, read_options
from rlplay.core.rng import Rng, stream
from rlplay.lab.engine import PLAIN_SECONDS_PER_STEP
from rlplay.lab.files import read_text
from rlplay.lab.learned import Learned, Worked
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


def _brief(learner: Learner, options: Values, recording: Recording) -> Brief:
    def unknown_here() -> NoReturn:
        raise InputError("A log has neither a true model nor features.")

    choices, width, tape = recording.choices, recording.width, recording.tape
    longest = int(np.bincount(tape.episode).max())
    return Brief(
        choices=choices,
        width=width,
        options={POLICY.name: None, "max_steps": longest, **options, **learner.fixed},
        most_outcomes=len(tape.s),
        policy=lambda _: evenly(legal(choices, width)),
        optimal_q=unknown_here,
        senses=unknown_here,
        names=recording,
    )


def _listen(listener: Listener, recording: Recording, rng: Rng) -> None:
    tape, journal = recording.tape, new_journal(len(recording.choices), recording.width)
    args = tape, listener, journal, rng, 0, len(tape.s)
    quickest(replay, args, len(tape.s) * PLAIN_SECONDS_PER_STEP)(*args)


def _listen_aloud(
    listener: Listener, recording: Recording, rng: Rng, learner: Learner, brief: Brief
) -> Iterator[Worked]:
    tape = recording.tape
    if len(tape.s) > MOST_EXPLAINED:
        raise InputError(f"explain is limited to {MOST_EXPLAINED:,} transitions. Shorten the log.")
    most = 2 * brief.options["max_steps"] + 1 + brief.options.get("planning_steps", 0)
    journal = new_journal(len(recording.choices), recording.width, most)
    for i, (s, a, s2) in enumerate(np.column_stack([tape.s, tape.a, tape.s2]).tolist()):
        replay(tape, listener, journal, rng, i, i + 1)
        said = recording.name(s), recording.symbol(s, a), recording.name(s2), float(tape.r[i])
        updates = [learner.explain(update, recording) for update in last_updates(journal)]
        yield Worked(int(tape.episode[i]), said, updates)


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
    brief = _brief(learner, settled, recording)
    mind: Any = learner.build(brief)
    _preset(mind, recording, given)

    # A model is only filled as the log goes by. It is solved once, exactly, at the end.
    listener = Observer(mind.model) if learner is model_based.LEARNER else mind
    seed, working, sums = read_seed(seed), [], []
    if explain:
        working = list(_listen_aloud(listener, recording, stream(seed, "agent"), learner, brief))
    else:
        _listen(listener, recording, stream(seed, "agent"))
    if listener is not mind:
        solved = _solve_model(mind, recording, settled[GAMMA.name])
        for s, a in np.argwhere(mind.model.tries).tolist() if explain else ():
            name = f"Q({recording.name(s)},{recording.symbol(s, a)})"
            sums.append(next(action_sums(solved, s, a, name)))

    def seen(s: int, a: int) -> list[tuple[str, Sighting]]:
        return [(recording.name(x.s2), x) for x in learner.model(mind, s, a) or ()]

    readouts, states = learner.readouts(mind), np.arange(len(recording.names))
    return Learned(
        agent=learner.name,
        options=settled,
        seed=seed if learner.draws else None,
        steps=len(log.s),
        episodes=int(recording.tape.episode[-1]),
        values=dict(zip(recording.names, readouts["values"].read(states).tolist(), strict=True)),
        q=_by_action(recording, readouts["q"].read(states).item) if "q" in readouts else None,
        sightings=None if learner.model(mind, 0, 0) is None else _by_action(recording, seen),
        working=working,
        sums=sums,
    )
