"""Learning from recorded episodes, as a homework problem asks."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import numpy as np

from rlplay.agents import LEARNERS
from rlplay.agents.fixed_policy import Passive
from rlplay.agents.model_based import ModelBased
from rlplay.agents.on_policy import OnPolicy
from rlplay.agents.options import ALPHA, BONUS_WITH_EPSILON, EXPLORING
from rlplay.agents.own import OwnLearner, OwnPassive
from rlplay.agents.own_forms import own_learner
from rlplay.core import progress
from rlplay.core.arrays import Floats
from rlplay.core.compiling import quickest
from rlplay.core.equation import Equation
from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.mdp import evenly, legal, new_mdp
from rlplay.core.options import GAMMA, POLICY, Option, Values, defaults, read_options, refuse_unused
from rlplay.core.update_log import HALTED
from rlplay.lab.engine import PLAIN_SECONDS_PER_STEP
from rlplay.lab.files import File
from rlplay.lab.settings import OPTIONS, find_learner, read_seed, select_strategy, split_agent
from rlplay.lab.user_argument import Agent, from_user, users_code
from rlplay.logs.episode_log import EpisodeLog, Transitions, replay, replay_on_policy
from rlplay.logs.learned import Learned, WorkedStep
from rlplay.logs.log_file import Log
from rlplay.logs.log_names import EXIT, SEEN, name_key, shared_actions
from rlplay.logs.log_objects import log_from
from rlplay.planning.bellman import Bellman
from rlplay.planning.optimum import optimum
from rlplay.planning.planners import Sweep
from rlplay.planning.sums import action_sums
from rlplay.worlds.table import read_amount

MOST_EXPLAINED = 100_000  # transitions
STEPS_PER_REPORT = 4096  # transitions between reports of progress
LOG_LEARNERS = [name for name, x in LEARNERS.items() if x.uses_table and x.updates]


def log_options(learner: type[Learner]) -> tuple[Option, ...]:
    """The log has chosen the actions, so options about choosing them have no use."""
    unused = {POLICY.name, *(() if learner.learns_from_strategy else defaults(EXPLORING))}
    return (GAMMA, *(option for option in learner.options if option.name not in unused))


def settings_for_log(
    agent: str, flags: Mapping[str, object]
) -> tuple[type[Learner], dict[str, Any]]:
    name, given = split_agent(agent)
    learner: type[Learner]
    if code := users_code(agent, name):
        learner, implied = own_learner(code, name), dict[str, Any]()
    else:
        learner, implied = find_learner(name)
    if learner.name not in LOG_LEARNERS and not issubclass(learner, OwnLearner):
        raise InputError(
            f"{learner.name} does not learn from a log. Choose from: {', '.join(LOG_LEARNERS)}."
        )
    options = defaults(log_options(learner)) | {GAMMA.name: 1.0}
    known = (*OPTIONS, *learner.options)
    for layer in (read_options(flags, known), read_options({**implied, **given}, known)):
        refuse_unused(layer, options, "a log", learner.name)
        options |= select_strategy(layer) if "explore" in options else layer
    return learner, options


def _find_name(what: str, given: str, names: Sequence[str]) -> int:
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


def _read_preset(key: str, value: object, states: Sequence[str], actions: Sequence[str]) -> Preset:
    is_state = ":" not in key or name_key(key.strip()) in map(name_key, states)
    state, _, action = (key, "", "") if is_state else key.rpartition(":")
    try:
        action = action and actions[_find_name("action", action, actions)]
    except InputError as error:
        raise InputError(f"{error} Or name every action with --actions.") from None
    return Preset(
        key, _find_name("state", state, states), action, read_amount(value, f"initial {key}")
    )


def keeps_q(learner: type[Learner]) -> bool:
    return not issubclass(learner, Passive | OwnPassive)


def _apply_presets(agent: Any, log: EpisodeLog, presets: Iterable[Preset]) -> None:
    for key, s, action, value in presets:
        if isinstance(agent, OwnLearner):
            actions = log.actions(s)
            chosen = [actions[_find_name("action", action, actions)]] if action else actions
            agent.preset(s, chosen, value, is_whole_state=not action)
        elif hasattr(agent, "v"):
            if action:
                raise InputError(f"This learner keeps no Q, so initial cannot set {quote(key)}.")
            agent.v[s] = value
        else:
            a = _find_name("action", action, log.actions(s)) if action else slice(None)
            for q in agent.q_tables():
                q[s, a] = value


def _learned_model(log: EpisodeLog, q: Floats, gamma: float) -> Bellman:
    """An action that was never taken pays its first value, from `q`, and ends the episode."""
    seen, width = log.counts, log.width
    untried = legal(log.action_counts, width)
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
        starts=np.flatnonzero(log.action_counts),
    )
    return Bellman(mdp, gamma)


def _sums(solved: Sweep, log: EpisodeLog) -> Iterator[Equation]:
    seen = log.counts
    for s, a in dict.fromkeys(zip(seen.s.tolist(), seen.a.tolist(), strict=True)):
        yield next(action_sums(solved, s, a, f"Q({log.name(s)},{log.symbol(s, a)})"))


def _agent_spec(
    learner: type[Learner], options: Values, log: EpisodeLog, seed: int, explain: bool
) -> AgentSpec:
    def not_in_a_log() -> NoReturn:
        raise InputError("A log has neither a true model nor features.")

    action_counts, width, steps = log.action_counts, log.width, log.steps
    longest = int(np.bincount(steps.episode).max())
    return AgentSpec(
        action_counts=action_counts,
        width=width,
        options={POLICY.name: None, "max_steps": longest, **options, **learner.fixed_options},
        most_outcomes=len(steps.s),
        policy=lambda _: evenly(legal(action_counts, width)),
        optimal_q=not_in_a_log,
        features=not_in_a_log,
        observations=not_in_a_log,
        reward_size=not_in_a_log,
        names=log,
        observe=lambda s, is_present: log.name(s),
        seed=seed,
        most_listed=2 * longest + 1 + options.get("planning_steps", 0) if explain else 1,
    )


def _replay_own(steps: Transitions, learner: Learner, first: int, end: int) -> None:
    with learner.at_work():
        for at in range(first, end):
            learner.before_move(steps.s[at])
            replay(steps, learner, at, at + 1)
            if learner.log.now[HALTED]:
                raise learner.why_halted(at + 1)


def _replay_function(learner: Learner, log: EpisodeLog) -> Any:
    if learner.is_users_code:
        return _replay_own
    has_next_action = "next action" in log.source.layout.columns
    return replay_on_policy if has_next_action and isinstance(learner, OnPolicy) else replay


def _replay(learner: Learner, log: EpisodeLog) -> None:
    play, steps, size = _replay_function(learner, log), log.steps, len(log.steps.s)
    if learner.compiles:
        play = quickest(play, (steps, learner, 0, size), size * PLAIN_SECONDS_PER_STEP)
    for first in range(0, size, STEPS_PER_REPORT):
        play(steps, learner, first, min(size, first + STEPS_PER_REPORT))
        progress.report(learner.title, first / size)


def _worked_step(log: EpisodeLog, i: int, updates: list[Equation]) -> WorkedStep:
    steps = log.steps
    s, a, s2 = steps.s.item(i), steps.a.item(i), steps.s2.item(i)
    transition = log.name(s), log.symbol(s, a), log.name(s2), steps.r.item(i)
    return WorkedStep(steps.episode.item(i), transition, updates)


def _replay_with_updates(learner: Learner, log: EpisodeLog) -> Iterator[WorkedStep]:
    for i in range(len(log.steps.s)):
        progress.report(learner.title, i / len(log.steps.s))
        _replay_function(learner, log)(log.steps, learner, i, i + 1)
        yield _worked_step(log, i, [update.equation(learner) for update in learner.last_updates()])


class Homework:
    """A log and what is given with it, for any number of learners to answer."""

    def __init__(self, log: Log, initial: Mapping[str, object], actions: Sequence[str]) -> None:
        self.log, listed = log, [] if list(actions) == [SEEN] else actions
        self.shared = shared_actions(log.actions, listed)
        self.are_actions_listed, self.are_actions_given = bool(listed), bool(actions)
        known = list(dict.fromkeys((*log.actions, *self.shared, EXIT)))
        self.presets = [_read_preset(*item, log.states, known) for item in initial.items()]

    def _episodes(self, shared: Sequence[str]) -> EpisodeLog:
        given = [(preset.s, preset.action) for preset in self.presets if preset.action]
        return EpisodeLog(self.log, {preset.s for preset in self.presets}, given, shared)

    @cached_property
    def with_seen_actions(self) -> EpisodeLog:
        return self._episodes(())

    @cached_property
    def with_shared_actions(self) -> EpisodeLog:
        return self._episodes(self.shared)

    def answer(
        self, learner: type[Learner], options: Values, explain: bool, seed: int | None
    ) -> Learned:
        seed = read_seed(seed)
        if self.log.is_bandit and options.get(ALPHA.name) == ALPHA.default:
            options = {**options, **read_options({ALPHA.name: "1/n"}, OPTIONS)}  # the sample mean
        by_default = not self.are_actions_given and learner is not ModelBased
        if not keeps_q(learner) or not (self.are_actions_listed or by_default):
            return self._answer(self.with_seen_actions, learner, options, explain, seed)
        answer = self._answer(self.with_shared_actions, learner, options, explain, seed)
        if self.are_actions_listed or answer.log.pairs == self.with_seen_actions.pairs:
            return answer
        other = self._answer(self.with_seen_actions, learner, options, False, seed)
        assert answer.q_array is not None and other.q_array is not None
        # A state's seen actions come first, so the two tables can be compared entry by entry.
        q_differs = abs(answer.q_array[:, : other.log.width] - other.q_array) > 1e-12
        differs = q_differs.any() or (abs(answer.v - other.v) > 1e-12).any()
        return replace(answer, seen_only=other) if differs else answer

    def _answer(
        self, log: EpisodeLog, learner: type[Learner], options: Values, explain: bool, seed: int
    ) -> Learned:
        if explain and len(log.steps.s) > MOST_EXPLAINED:
            raise InputError(
                f"explain is limited to {MOST_EXPLAINED:,} transitions. Shorten the log."
            )
        progress.report(learner.title)
        agent: Any = learner.build(_agent_spec(learner, options, log, seed, explain))
        _apply_presets(agent, log, self.presets)

        working, sums = [], []
        if learner is ModelBased:  # the whole log is counted, and solved once, exactly
            model = _learned_model(log, agent.q, options[GAMMA.name])
            v = optimum(model).v
            agent.q[...] = model.q(v)
            if explain:
                working = [_worked_step(log, i, []) for i in range(len(log.steps.s))]
                sums = list(_sums(Sweep(0, v, agent.q, v, model, None), log))
        elif explain:
            working = list(_replay_with_updates(agent, log))
        else:
            _replay(agent, log)

        readouts, states = agent.readouts(), np.arange(len(log.names))
        if learner.is_users_code and np.isnan(readouts["values"].read(log.steps.s[:1])).all():
            raise InputError("Give your agent an attribute q or v, so that it has an answer.")
        return Learned(
            learner=learner,
            options={name: x for name, x in options.items() if name != BONUS_WITH_EPSILON},
            seed=seed if learner.learns_at_random else None,
            log=log,
            v=readouts["values"].read(states),
            q_array=readouts["q"].read(states) if "q" in readouts else None,
            has_model=agent.seen_outcomes(0, 0) is not None,
            working=working,
            sums=sums,
        )


def learn(
    log: Log | File | Iterable[Any],
    agent: Agent = "direct",
    initial: Mapping[str, object] | None = None,
    actions: Sequence[str] | str = (),
    explain: bool = False,
    seed: int | None = None,
    **options: object,
) -> Learned:
    """One learner's answer to a log of episodes. γ is 1 unless it is given."""
    learner, resolved = settings_for_log(from_user(agent), options)
    actions = actions.replace(",", " ").split() if isinstance(actions, str) else actions
    problem = Homework(log_from(log), initial or {}, actions)
    return problem.answer(learner, resolved, explain, seed)
