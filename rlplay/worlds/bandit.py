"""Bandits: one state, and every pull is an episode."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Annotated, Any

import msgspec
import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.compiling import compilable
from rlplay.core.errors import InputError, within
from rlplay.core.mdp import Mdp
from rlplay.core.options import Values
from rlplay.core.picture import Arms
from rlplay.core.rng import Rng, stream
from rlplay.core.step import Step
from rlplay.core.world import Blueprint, World
from rlplay.worlds.table import Row, Table, read_amount, read_name, read_normal

MOST_ARMS = 1000
ARMS_STREAM = "arms"


class BanditFile(msgspec.Struct):
    arms: dict[str, Any] = {}
    random_arms: Annotated[int, msgspec.Meta(ge=0, le=MOST_ARMS)] = 0


def mean_rewards(mdp: Mdp) -> Floats:
    """[state, action], if every state has every action."""
    return np.add.reduceat(mdp.prob * mdp.reward, mdp.first[:-1]).reshape(-1, mdp.width)


class Bandit(Table):
    kind = "bandit"
    suggested_options = {"alpha": "1/n", "epsilon": 0.1}
    file_keys = BanditFile
    has_one_state = is_bandit = True
    episode_word = "pull"
    views = ("arms",)

    @classmethod
    def read(cls, file: BanditFile) -> Blueprint:
        return BanditBlueprint(_read_arms(file), file.random_arms)

    def __init__(self, rows: Iterable[Row]) -> None:
        super().__init__(["bandit"], rows, {0: 1.0})
        self.true_means = mean_rewards(self.mdp)

    def direction(self, s: int, a: int) -> None:
        return None

    def picture(self, s: int) -> Arms:
        return Arms()

    def narrate(self, step: Step) -> str:
        """It gives no chances, because the player has to find those out."""
        return "was pulled"


def _arm(name: str, given: object) -> Iterator[Row]:
    if isinstance(given, dict) and [key.lower() for key in given] == ["bernoulli"]:
        chance = read_amount(next(iter(given.values())), "bernoulli", 0, 1)
        yield Row(0, name, 0, chance, 1.0, True)
        yield Row(0, name, 0, 1 - chance, 0.0, True)
    else:
        mean, sd = read_normal(given)
        yield Row(0, name, 0, 1.0, mean, True, sd)


@compilable
def draw_means(rng: Rng, means: Floats) -> None:
    """All that differs from seed to seed, so thousands of testbeds can share one world."""
    for arm in range(len(means)):
        means[arm] = rng.normal()


class BanditBlueprint(Blueprint):
    def __init__(self, rows: tuple[Row, ...], random_arms: int) -> None:
        """Each random arm pays N(mean, 1), and the seed draws its mean from N(0, 1)."""
        super().__init__(Bandit)
        self.rows, self.random_arms = rows, random_arms
        self.generated = self.draws_rewards = bool(random_arms)

    def build(self, options: Values, seed: int) -> World:
        means = np.zeros(self.random_arms)
        draw_means(stream(seed, ARMS_STREAM), means)
        arms = enumerate(means.tolist(), 1)
        return Bandit([*self.rows, *(Row(0, str(i), 0, 1.0, mean, True, 1.0) for i, mean in arms)])


def _read_arms(file: BanditFile) -> tuple[Row, ...]:
    if bool(file.arms) == bool(file.random_arms) or len(file.arms) > MOST_ARMS:
        raise InputError(
            f"A bandit needs either [arms], with 1 to {MOST_ARMS} lines such as "
            "surgery = { bernoulli = 0.95 }, or random_arms = 10."
        )
    arms: dict[str, list[Row]] = {}
    for key, given in file.arms.items():
        with within(f"arms.{key[:60]}"):
            if (name := read_name(key)) in arms:
                raise InputError("Another arm has this name.")
            arms[name] = list(_arm(name, given))
    return tuple(chain.from_iterable(arms.values()))
