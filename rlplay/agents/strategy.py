"""The five ways to choose an action. They are one class, so switching compiles nothing."""

import math
from typing import NamedTuple

from rlplay.agents.options import BONUS_WITH_EPSILON, EPSILON, STRATEGIES, for_ever, rate
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.mdp import TIE
from rlplay.core.options import Values
from rlplay.core.rng import Rng
from rlplay.core.schedule import Schedule
from rlplay.core.step import Choice, Why

GREEDY, EPSILON_GREEDY, SOFTMAX, BONUS, UCB = range(len(STRATEGIES))
# Most states have this many actions, and a loop of known length is compiled without branches.
USUAL = 4


class QTable(NamedTuple):
    q: Floats
    n: Ints
    action_counts: Ints  # s has the actions 0 to action_counts[s] - 1


@compilable
def larger(x: float, y: float) -> float:
    """`max` without its care for NaN: one machine instruction."""
    return y if y > x else x


@compilable
def _largest(q: Floats, s: int, actions: int) -> float:
    value: float = q[s, 0]
    for a in range(1, actions):
        value = larger(value, q[s, a])
    return value


@compilable
def best_q(q: Floats, s: int, actions: int) -> float:
    return _largest(q, s, USUAL) if actions == USUAL else _largest(q, s, actions)


@compilable
def lowest_tie(top: float) -> float:
    """Scores from here up count as equal to the top one."""
    return top * (1 - TIE if top > 0 else 1 + TIE)


class Strategy(NamedTuple):
    kind: int
    epsilon: Schedule
    temperature: float
    k: float
    untried: float  # stands for k/0
    c: float
    uses_epsilon: bool

    def greedy(self) -> "Strategy":
        return self._replace(kind=GREEDY, uses_epsilon=False)

    def bonus(self, n: int, t: int) -> float:
        """For an action tried n times, in a state visited t times."""
        if self.kind == BONUS:
            return self.k / n if n else self.untried
        if self.kind == UCB:
            return self.c * math.sqrt(math.log(t) / n) if n else math.inf
        return 0.0

    def visits(self, table: QTable, s: int) -> int:
        """UCB's t. The other strategies do not need it."""
        t = 0
        if self.kind == UCB:
            for a in range(table.action_counts[s]):
                t += table.n[s, a]
        return t

    def score(self, table: QTable, s: int, a: int, t: int) -> float:
        """f(Q, N): what the strategy maximises."""
        q: float = table.q[s, a]
        return q if self.kind < BONUS else q + self.bonus(table.n[s, a], t)

    def leader(self, table: QTable, s: int, t: int, actions: int) -> tuple[int, float, float]:
        """The action with the top score, that score, and the next best."""
        leader, top, second = 0, self.score(table, s, 0, t), -math.inf
        for a in range(1, actions):
            score = self.score(table, s, a, t)
            second = larger(second, top if score > top else score)
            leader, top = (a if score > top else leader), larger(top, score)
        return leader, top, second

    def best_score(self, table: QTable, s: int, t: int) -> float:
        return self.leader(table, s, t, table.action_counts[s])[1]

    def ties(self, table: QTable, s: int, t: int, top: float) -> int:
        count = 0
        for a in range(table.action_counts[s]):
            count += self.score(table, s, a, t) >= lowest_tie(top)
        return count

    def chance(self, table: QTable, s: int, a: int, episode: int) -> float:
        """π(a|s): how likely `choose` is to return a."""
        t = self.visits(table, s)
        top = self.best_score(table, s, t)
        if self.kind == SOFTMAX:
            total = 0.0
            for other in range(table.action_counts[s]):
                total += math.exp((table.q[s, other] - top) / self.temperature)
            return math.exp((table.q[s, a] - top) / self.temperature) / total
        ties = self.ties(table, s, t, top)
        greedy = 1 / ties if self.score(table, s, a, t) >= lowest_tie(top) else 0.0
        epsilon = self.epsilon.at(episode) if self.uses_epsilon else 0.0
        actions: int = table.action_counts[s]
        return epsilon / actions + (1 - epsilon) * greedy

    def choose(self, table: QTable, s: int, episode: int, rng: Rng) -> Choice:
        if self.uses_epsilon:
            epsilon = self.epsilon.at(episode)
            if rng.random() < epsilon:
                a = rng.below(table.action_counts[s])
                return Choice(a, Why.RANDOM, table.q[s, a], epsilon)
        elif self.kind == SOFTMAX:
            u, a, chance = rng.random(), -1, 0.0
            while u >= 0 and a < table.action_counts[s] - 1:
                a += 1
                chance = self.chance(table, s, a, episode)
                u -= chance
            return Choice(a, Why.SOFTMAX, table.q[s, a], chance)

        t = self.visits(table, s)
        if self.kind < BONUS and table.action_counts[s] == USUAL:
            a, top, second = self.leader(table, s, t, USUAL)
        else:
            a, top, second = self.leader(table, s, t, table.action_counts[s])
        ties = 1
        if second >= lowest_tie(top):
            ties = self.ties(table, s, t, top)
            skip, a = rng.below(ties), -1
            while skip >= 0:
                a += 1
                skip -= self.score(table, s, a, t) >= lowest_tie(top)
        q = table.q[s, a]
        if self.kind >= BONUS:
            bonus = self.bonus(table.n[s, a], t)
            if bonus and table.n[s, a] == 0:
                return Choice(a, Why.UNTRIED, q, bonus)
            if ties == 1 and q < lowest_tie(best_q(table.q, s, table.action_counts[s])):
                return Choice(a, Why.BONUS, q, bonus)
            if ties == 1:
                return Choice(a, Why.BEST, q, bonus)
        return Choice(a, Why.TIE, q, float(ties)) if ties > 1 else Choice(a, Why.BEST, q, 0.0)


def new_strategy(options: Values) -> Strategy:
    k = options.get("k", 0.0)
    kind = list(STRATEGIES).index(options.get("explore", "greedy"))
    return Strategy(
        kind=kind,
        epsilon=rate(options, EPSILON),
        temperature=options.get("temperature", 1.0),
        k=k,
        # The slides leave N = 0 open. Infinity would ruin a table that backs bonuses up.
        untried=for_ever(k, options),
        c=options.get("c", 0.0),
        uses_epsilon=kind == EPSILON_GREEDY
        or (kind == BONUS and bool(options.get(BONUS_WITH_EPSILON))),
    )
