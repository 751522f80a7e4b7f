"""Learning from recorded episodes, as a homework problem asks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rlplay.agents import LEARNERS, model_based
from rlplay.agents.follower import OPTIMAL, RANDOM
from rlplay.agents.options import BONUS_WITH_EPSILON, EXPLORING
from rlplay.agents.tabular import tables
from rlplay.core import progress
from rlplay.core.agent import Brief, Learner, Listener
from rlplay.core.arrays import Floats
from rlplay.core.equation import Equation
from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.journal import last_updates, new_journal
from rlplay.core.kernel import quickest
from rlplay.core.mdp import evenly, legal, new_mdp
from rlplay.core.options import GAMMA, POLICY, Option, Values, defaults, read_options, refuse_unused
from rlplay.core.rng import Rng, stream
from rlplay.lab.engine import PLAIN_SECONDS_PER_STEP
from rlplay.lab.files import File
from rlplay.lab.loop import AGENT_STREAM
from rlplay.lab.settings import OPTIONS, find_learner, read_seed, select_strategy, split_agent
from rlplay.logs.learned import Learned, Worked
from rlplay.logs.log_file import Log, open_log
from rlplay.logs.log_names import name_key
from rlplay.logs.tape import Recording, replay
from rlplay.planning.bellman import Bellman
from rlplay.planning.optimum import optimum
from rlplay.planning.planners import Sweep
from rlplay.planning.sums import action_sums
from rlplay.worlds.table import read_amount

MOST_EXPLAINED = 100_000  # transitions
BURST = 4096  # transitions between reports of progress
LOG_LEARNERS = [name for name, x in LEARNERS.items() if x.tabular and x not in (RANDOM, OPTIMAL)]


def log_options(learner: Learner) -> tuple[Option, ...]:
    """The log has chosen the actions, so options about choosing them have no use."""
    unused = {POLICY.name, *(() if learner.learns_by_strategy else defaults(EXPLORING))}
    return (GAMMA, *(option for option in learner.options if option.name not in unused))


def settle_for_log(agent: str, flags: Mapping[str, object]) -> tuple[Learner, dict[str, Any]]:
    name, given = split_agent(agent)
    learner, implied = find_learner(name)
    if learner.name not in LOG_LEARNERS:
        raise InputError(
            f"{learner.name} does not learn from a log. Choose from: {', '.join(LOG_LEARNERS)}."
        )
    options = defaults(log_options(learner)) | {GAMMA.name: 1.0}
    for layer in (read_options(flags, OPTIONS), read_options({**implied, **given}, OPTIONS)):
        refuse_unused(layer, options, "a log", learner.name)
        options |= select_strategy(layer) if "explore" in options else layer
    return learner, options


def _find(what: str, given: str, names: Sequence[str]) -> int:
    key = name_key(given.strip())
    for at, name in enumerate(names):
        if name_key(name) == key:
            return at
    raise unknown(f"{what} in initial:", given, names)


class Preset(NamedTuple):
    """`D` sets V(D), or every Q(D,·); `D:east` sets one Q."""

    key: str
    s: int
    action: str
    value: float


def _read_preset(key: str, value: object, states: Sequence[str]) -> Preset:
    is_state = ":" not in key or name_key(key.strip()) in map(name_key, states)
    state, _, action = (key, "", "") if is_state else key.rpartition(":")
    return Preset(key, _find("state", state, states), action, read_amount(value, f"initial {key}"))


def _preset(agent: Any, recording: Recording, presets: Iterable[Preset]) -> None:
    for key, s, action, value in presets:
        if hasattr(agent, "v"):
            if action:
                raise InputError(f"This learner keeps no Q, so initial cannot set {quote(key)}.")
            agent.v[s] = value
        else:
            a = _find("action", action, recording.actions(s)) if action else slice(None)
            for table in tables(agent):
                table.q[s, a] = value


def _learned_model(recording: Recording, q: Floats, gamma: float) -> Bellman:
    """An action that was never taken pays its first value, from `q`, and ends the episode."""
    seen, width = recording.tally, recording.width
    untried = legal(recording.choices, width)
    untried[seen.s, seen.a] = False
    s, a = np.nonzero(untried)
    pair = np.append(seen.s * width + seen.a, s * width + a)
    order = np.argsort(pair, kind="stable")
    mdp = new_mdp(
        counts=np.bincount(pair, minlength=q.size).reshape(q.shape),
        prob=np.append(seen.prob, np.ones(len(s)))[order],
        to=np.append(seen.s2, s)[order],
        reward=np.append(seen.reward, q[s, a])[order],
        done=np.append(seen.done, np.ones(len(s), bool))[order],
        starts=np.flatnonzero(recording.choices),
    )
    return Bellman(mdp, gamma)


def _sums(solved: Sweep, recording: Recording) -> Iterator[Equation]:
    seen = recording.tally
    for s, a in dict.fromkeys(zip(seen.s.tolist(), seen.a.tolist(), strict=True)):
        yield next(action_sums(solved, s, a, f"Q({recording.name(s)},{recording.symbol(s, a)})"))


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


def _listen(listener: Listener, recording: Recording, rng: Rng, title: str) -> None:
    tape, journal = recording.tape, new_journal(len(recording.choices), recording.width)
    size = len(tape.s)
    play = quickest(replay, (tape, listener, journal, rng, 0, size), size * PLAIN_SECONDS_PER_STEP)
    for first in range(0, size, BURST):
        play(tape, listener, journal, rng, first, min(size, first + BURST))
        progress.report(title, first / size)


def _worked(recording: Recording, i: int, updates: list[Equation]) -> Worked:
    tape = recording.tape
    s, a, s2 = tape.s.item(i), tape.a.item(i), tape.s2.item(i)
    said = recording.name(s), recording.symbol(s, a), recording.name(s2), tape.r.item(i)
    return Worked(tape.episode.item(i), said, updates)


def _listen_aloud(
    listener: Listener, recording: Recording, rng: Rng, learner: Learner, brief: Brief
) -> Iterator[Worked]:
    tape = recording.tape
    most = 2 * brief.options["max_steps"] + 1 + brief.options.get("planning_steps", 0)
    journal = new_journal(len(recording.choices), recording.width, most)
    for i in range(len(tape.s)):
        progress.report(learner.title, i / len(tape.s))
        replay(tape, listener, journal, rng, i, i + 1)
        updates = [learner.explain(update, recording) for update in last_updates(journal)]
        yield _worked(recording, i, updates)


class Problem:
    """A log and what is given with it, for any number of learners to answer."""

    def __init__(self, log: Log, initial: Mapping[str, object], actions: Sequence[str]) -> None:
        self.presets = [_read_preset(key, value, log.states) for key, value in initial.items()]
        self.recording = Recording(log, {preset.s for preset in self.presets}, actions)

    def answer(self, learner: Learner, options: Values, explain: bool, seed: int | None) -> Learned:
        recording, seed = self.recording, read_seed(seed)
        if explain and len(recording.tape.s) > MOST_EXPLAINED:
            raise InputError(
                f"explain is limited to {MOST_EXPLAINED:,} transitions. Shorten the log."
            )
        progress.report(learner.title)
        brief, rng = _brief(learner, options, recording), stream(seed, AGENT_STREAM)
        agent: Any = learner.build(brief)
        _preset(agent, recording, self.presets)

        working, sums = [], []
        if learner is model_based.LEARNER:  # the whole log is counted, and solved once, exactly
            model = _learned_model(recording, agent.table.q, options[GAMMA.name])
            v = optimum(model).v
            agent.table.q[...] = model.q(v)
            if explain:
                working = [_worked(recording, i, []) for i in range(len(recording.tape.s))]
                sums = list(_sums(Sweep(0, v, agent.table.q, v, model, None), recording))
        elif explain:
            working = list(_listen_aloud(agent, recording, rng, learner, brief))
        else:
            _listen(agent, recording, rng, learner.title)

        readouts, states = learner.readouts(agent), np.arange(len(recording.names))
        return Learned(
            agent=learner.name,
            options={name: x for name, x in options.items() if name != BONUS_WITH_EPSILON},
            seed=seed if learner.draws else None,
            recording=recording,
            v=readouts["values"].read(states),
            q_array=readouts["q"].read(states) if "q" in readouts else None,
            has_model=learner.model(agent, 0, 0) is not None,
            working=working,
            sums=sums,
        )


def learn(
    log: Log | File,
    agent: str = "direct",
    initial: Mapping[str, object] | None = None,
    actions: Sequence[str] = (),
    explain: bool = False,
    seed: int | None = None,
    **options: object,
) -> Learned:
    """One learner's answer to a log of episodes. γ is 1 unless it is given."""
    learner, settled = settle_for_log(agent, options)
    problem = Problem(log if isinstance(log, Log) else open_log(log), initial or {}, actions)
    return problem.answer(learner, settled, explain, seed)
