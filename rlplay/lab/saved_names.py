"""The names under which a saved run stores its arrays, and how format 1 is brought up to date."""

from collections.abc import Callable

from rlplay.agents.dqn import BATCH, Dqn
from rlplay.core.arrays import Floats
from rlplay.core.kernels import Array
from rlplay.core.update_log import KIND_COLUMN

# From the start of an array's path in the code, to its stored name. The first match counts. The
# right side is the format, so it never changes: when you rename a field, change or add a left side.
STORED_NAMES = {
    "learner.log": "journal",
    "learner.rng": "agent_rng",
    "learner.q": "agent.table.q",
    "learner.n": "agent.table.n",
    "learner.action_counts": "agent.table.choices",
    "learner.q1": "agent.first.q",
    "learner.n1": "agent.first.n",
    "learner.q2": "agent.second.q",
    "learner.n2": "agent.second.n",
    "learner.waiting": "agent.waiting.move",
    "learner.waiting_reward": "agent.waiting.reward",
    "learner.traced_count": "agent.size",
    "learner.uncounted": "agent.ahead",
    "learner.backups": "agent.turn",
    "learner.past_chances": "agent.chances",
    "learner.loss_sums": "agent.losses",
    "stats": "ledger",
    "world.state_index.action_counts": "world.census.choices",
    "world.state_index": "world.census",
}
# Every other array of a released learner or world. Those of a new one are stored by their paths.
STORED_NAMES |= {
    f"learner.{name}": f"agent.{name}"
    for name in (
        *("e", "traced", "v", "samples", "totals", "states", "rewards", "length", "model"),
        *("linear", "largest_reward", "baseline", "variance", "past", "moves", "clock"),
        *("target", "replay"),
    )
}
# Format 1 gave all updates the same ten numbers. These are the ones that each kind now has.
_WEIGHT = (0, 1, 3, 4, 5, 6, 8, 9)
_FORMAT_1_COLUMNS = {
    ("sarsa-lambda", 1): (0, 1, 4, 5, 6, 8, 9),
    ("direct", 0): (0, 1, 4, 5, 6, 8, 9),
    ("model-based", 0): (0, 1, 4, 6, 7, 8, 9),
    ("linear-q", 0): (0, 1, 2, 4, 6, 7, 8, 9),
    ("linear-q", 1): _WEIGHT,
    ("reinforce", 0): (0, 1, 4, 6, 8, 9),
    ("reinforce", 1): _WEIGHT,
    ("dqn", 0): (0, 1, 2, 6, 7, 8, 9),
}
_NEW = ("learner.episode", "stats.true_means", "stats.pulls")
_NEW_IN_DQN = tuple(
    f"learner.{name}"
    for name in ("network", "target", "inputs", "rows", "is_current", "futures", "known")
)


def stored_name(path: str) -> str:
    for start, stored in STORED_NAMES.items():
        if f"{path}.".startswith(f"{start}."):
            return stored + path.removeprefix(start)
    return path


def format_1_name(path: str, agent: str) -> str | None:
    """None for an array that format 1 did not have."""
    if path in _NEW or (agent == "dqn" and path.startswith(_NEW_IN_DQN)):
        return None
    return "agent.n" if (path, agent) == ("learner.samples", "td") else stored_name(path)


def migrate_updates(rows: Floats, agent: str) -> None:
    for (name, kind), columns in _FORMAT_1_COLUMNS.items():
        if name == agent:
            numbers, chosen = rows[:, 1:], rows[:, KIND_COLUMN] == kind
            numbers[chosen, : len(columns)] = numbers[chosen][:, columns]


def migrate_network(dqn: Dqn, fill: Callable[[Array, str], None]) -> None:
    """Format 1 stored each layer transposed, and Adam's sums over a batch in place of means."""
    network = dqn.network
    for flat, name, scale in (
        (network.weights, "online.flat", 1),
        (dqn.target, "target.flat", 1),
        (network.mean, "adam.mean", 0.1 / BATCH),
        (network.square, "adam.square", 0.001 / BATCH**2),
    ):
        fill(flat, f"agent.{name}")
        for layer in network.matrices(flat):
            layer[...] = scale * layer.reshape(layer.shape[::-1]).T
    network.steps[0] = dqn.clock[0]
