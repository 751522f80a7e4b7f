"""The options that several learners share."""

from dataclasses import replace

from rlplay.core.options import Number, Option, Rate, Values
from rlplay.core.schedule import Schedule, read_schedule

STRATEGIES = {
    "greedy": "Always the action with the highest Q.",
    "epsilon-greedy": "With chance ε a random action, otherwise the highest Q.",
    "softmax": "Each action with a chance that grows as exp(Q/τ).",
    "bonus": "The highest Q + k/N, so that rarely tried actions are tried again.",
    "ucb": "Each action once, then the highest Q + c·√(ln t / N).",
}
# Setting one of these selects its strategy.
STRATEGY_OF = {"epsilon": "epsilon-greedy", "temperature": "softmax", "k": "bonus", "c": "ucb"}
# Kept beside a learner's options, and true if `bonus` also takes a random action with chance ε.
BONUS_WITH_EPSILON = "bonus with epsilon"

WAITS_FOR_RETURN = "The update waits for the end of the episode, when each return G is known."

_SIZES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)

ALPHA = Rate(
    "alpha",
    "The learning rate: how far an estimate moves towards each sample. n counts its samples.",
    "20/(19+n)",
    (0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0, "50/(49+n)", "20/(19+n)", "1/n^0.6", "1/n"),
    symbol="α",
)
INITIAL_Q = Number(
    "initial_q",
    "Q of an action that has not been tried. A high value makes the learner explore.",
    0.0,
    (-100.0, -10.0, -1.0, 0.0, 0.5, 1.0, 2.0, 5.0, 10.0, 100.0),
    symbol="initial Q",
)
EXPLORE = Option("explore", "How actions are chosen.", "epsilon-greedy", tuple(STRATEGIES))
EPSILON = Rate(
    "epsilon",
    "The chance of a random action, which may be the best one. In a schedule, n counts episodes.",
    0.2,
    (0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0, "100/(99+n)", "1/sqrt(n)", "1/n"),
    symbol="ε",
)
TEMPERATURE = Number(
    "temperature",
    "Softmax is nearly greedy when this is low, and nearly random when it is high.",
    0.2,
    _SIZES,
    symbol="τ",
    low=1e-9,
)
K = Number(
    "k",
    "The size of the bonus k/N. An untried action gets k/(1-γ), or k·max_steps when γ = 1.",
    1.0,
    (0.0, *_SIZES),
    low=0,
)
C = Number(
    "c",
    "The width of the bound c·√(ln t / N), where t counts visits to the state. UCB1 has √2.",
    2**0.5,
    (0.0, 0.1, 0.2, 0.5, 1.0, 2**0.5, 2.0, 5.0, 10.0, 20.0, 50.0),
    low=0,
)
EXPLORING = (EXPLORE, EPSILON, TEMPERATURE, K, C)


def step_size(default: float) -> Rate:
    """α, for a learner whose estimates share their weights."""
    presets = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
    about = "The learning rate: how far the weights move on each sample. If too high, they diverge."
    return replace(ALPHA, about=about, default=default, presets=presets, high=1000)


def rate(options: Values, option: Rate) -> Schedule:
    schedule = read_schedule(options.get(option.name, option.default))
    assert schedule is not None, "options are checked when they are read"
    return schedule


def for_ever(reward: float, options: Values) -> float:
    """What a reward is worth if it comes at every step."""
    gamma: float = options["gamma"]
    return reward / (1 - gamma) if gamma < 1 else reward * int(options["max_steps"])


def divergence_limit(options: Values) -> float:
    """An error of this many times the largest reward is far beyond any true value."""
    return for_ever(100.0, options)
