"""A log made ready to learn from: its states, their actions, and where its episodes end."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.on_policy import OnPolicy
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.compiling import compilable
from rlplay.core.errors import InputError, printable
from rlplay.core.learner import Learner
from rlplay.core.step import NONE
from rlplay.logs.log_file import Log
from rlplay.logs.log_names import EXIT, name_key
from rlplay.worlds.table import refuse_too_many_pairs


class Transitions(NamedTuple):
    s: Ints
    a: Ints
    r: Floats
    s2: Ints
    a2: Ints  # the next action, if the log gives it
    done: Bools
    last: Bools  # of its episode
    episode: Ints


class OutcomeCounts(NamedTuple):
    """The different outcomes in a log: by state and action, and then as they first appear."""

    s: Ints
    a: Ints
    s2: Ints
    done: Bools
    times: Ints
    prob: Floats
    reward: Floats  # the mean


@compilable
def _replay_step(log: Transitions, learner: Learner, at: int, shown: bool) -> None:
    learner.episode[0] = log.episode[at]
    learner.log.begin(at + 1, shown)
    learner.on_step(log.s[at], log.a[at], log.r[at], log.s2[at], log.done[at])


@compilable
def replay(log: Transitions, learner: Learner, first: int, end: int) -> None:
    for at in range(first, end):
        _replay_step(log, learner, at, at == end - 1)
        if log.last[at] and not log.done[at]:
            learner.on_truncated(log.s2[at])


@compilable
def replay_on_policy(log: Transitions, learner: OnPolicy, first: int, end: int) -> None:
    """For a learner that waits for the next action: the log gives it, so none is drawn."""
    for at in range(first, end):
        _replay_step(log, learner, at, at == end - 1)
        if log.a2[at] != NONE:
            learner.learn_from_waiting(log.a2[at])
        if log.last[at] and not log.done[at]:
            learner.on_truncated(log.s2[at])


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The different keys in order, and each key's index among them."""
    if keys.max() > 4 * len(keys):
        distinct, indexes = np.unique(keys, return_inverse=True)
        return distinct, indexes
    present = np.bincount(keys) > 0  # much quicker than sorting
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


class EpisodeLog:
    """A state has the actions that the log shows in it, and those that are `given` a Q.

    Unless it takes `exit`, it also has the `shared` ones. A state with no action is terminal,
    unless it is `valued`: then it has one nameless action, which holds its value.
    """

    def __init__(
        self,
        log: Log,
        valued: Collection[int],
        given: Collection[tuple[int, str]],
        shared: Sequence[str],
    ) -> None:
        self.names, self.shared, self.source = log.states, shared, log
        all_actions = (*log.actions, *shared, *(action for _, action in given))
        spellings = {name_key(name): name for name in reversed(all_actions)}
        index = {key: a for a, key in enumerate(dict.fromkeys(map(name_key, all_actions)))}
        self._action_names, action_count = [spellings[key] for key in index], len(index)
        size, states, has_a2 = len(log.s), len(self.names), log.a2 != NONE
        preset = np.array([s * action_count + index[name_key(action)] for s, action in given], int)
        shown = log.s * action_count + log.a, (log.s2 * action_count + log.a2)[has_a2], preset
        pairs, pair_of = _distinct(np.concatenate(shown))
        state_of, self._taken = np.divmod(pairs, action_count)
        self._first = np.searchsorted(state_of, np.arange(states + 1))  # indexes `pairs`

        action_counts = np.diff(self._first)
        is_shared = np.isin(self._taken, [index[name_key(name)] for name in shared])
        untried = len(shared) - np.bincount(state_of[is_shared], minlength=states)
        untried[state_of[self._taken == index.get(EXIT, NONE)]] = 0
        action_counts += np.where(action_counts, untried, 0)
        self.pairs = int(action_counts.sum())  # of a state and a named action
        is_not_terminal = np.zeros(states, bool)
        is_not_terminal[list(valued)] = True
        if "done" in log.layout.columns:  # then the file says which states are terminal
            is_not_terminal[log.s2[~log.done]] = True
        action_counts[is_not_terminal & (action_counts == 0)] = 1
        self.action_counts, self.width = read_only(action_counts), int(action_counts.max())
        try:
            refuse_too_many_pairs(states, self.width)
        except InputError as error:
            raise InputError(f"{error} Try --actions seen.") if shared else error from None

        done = log.done | (action_counts == 0)[log.s2]
        episode = np.cumsum(np.append(True, log.last[:-1]), dtype=np.int64)
        numbers, a2 = (np.arange(len(pairs)) - self._first[state_of])[pair_of], np.full(size, NONE)
        a2[has_a2] = numbers[size : len(numbers) - len(preset)]
        self.steps = Transitions(log.s, numbers[:size], log.r, log.s2, a2, done, log.last, episode)

    @cached_property
    def counts(self) -> OutcomeCounts:
        steps = self.steps
        pair = steps.s * self.width + steps.a
        outcomes, outcome_of = _distinct((pair * len(self.names) + steps.s2) * 2 + steps.done)
        first = np.full(len(outcomes), len(pair))
        np.minimum.at(first, outcome_of, np.arange(len(pair)))
        order = np.lexsort((first, pair[first]))
        at, times = first[order], np.bincount(outcome_of)[order]
        prob = times / np.bincount(pair)[pair[at]]
        reward = np.bincount(outcome_of, steps.r)[order] / times
        return OutcomeCounts(
            steps.s[at], steps.a[at], steps.s2[at], steps.done[at], times, prob, reward
        )

    def name(self, s: int) -> str:
        return self.names[s]

    def actions(self, s: int) -> list[str]:
        taken = self._taken[self._first[s] : self._first[s + 1]].tolist()
        names = [self._action_names[a] for a in taken]
        if names and len(names) < self.action_counts[s]:
            tried = set(map(name_key, names))
            names += [name for name in self.shared if name_key(name) not in tried]
        return names

    def symbol(self, s: int, a: int) -> str:
        return (self.actions(s) or ["·"])[a]

    def acting(self) -> Iterator[tuple[int, list[str]]]:
        """Each state that acts, with its actions."""
        return ((s, self.actions(s)) for s in np.flatnonzero(np.diff(self._first)).tolist())

    def summary(self) -> dict[str, Any]:
        """How the input was read."""
        log, steps = self.source, self.steps
        titles = zip(log.layout.header, log.layout.columns, strict=False)
        return {
            "columns": [column for column in log.layout.columns if column not in ("", "skipped")],
            "header": bool(log.layout.header),
            "episodes": int(steps.episode[-1]),
            "transitions": len(steps.s),
            "cut_short_at_lines": log.line[steps.last & ~steps.done].tolist(),
            "terminal_states": [self.names[s] for s in np.unique(steps.s2[steps.done]).tolist()],
            "skipped_columns": [printable(x) for x, column in titles if column == "skipped"],
            "skipped_lines": [{"line": n, "text": text} for n, text in log.skipped.items()],
        }
