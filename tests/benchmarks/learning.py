"""Steps a second through `Run.advance`: Q-learning against JAX."""

import jax
import jax.numpy as jnp
import numpy as np

import rlplay
from tests.benchmarks.inputs import padded
from tests.benchmarks.timing import best_seconds, print_table

ALPHA, EPSILON, STEPS = 0.1, 0.1, 3_000_000
PEERS = {
    "JAX, the same algorithm in the same 64 bits": (np.float64, True),
    "JAX in 32 bits": (np.float32, True),
    "JAX stripped": (np.float32, False),
}


def jax_q_learning(level, real, fair):
    """A jitted scan over tables of the type `real`, which keeps no counts, curve or journal.

    If it is not `fair`, it takes the first of equal actions, so that it never learns the lake, and
    its random numbers are drawn before the clock starts.
    """
    mdp = level.world.mdp
    cumulative, reward, done, to = map(jnp.array, padded(mdp), (real, real, bool, np.int32))
    slots = to.shape[2]
    start, gamma = int(mdp.starts[0]), level.options["gamma"]

    def step(carry, u):
        q, s = carry
        ties = jnp.cumsum(q[s] == q[s].max())
        greedy = jnp.argmax(ties > u[1] * ties[-1] if fair else q[s])
        a = jnp.where(u[0] < EPSILON, (u[1] * 4).astype(int), greedy)
        k = jnp.sum(u[2] >= cumulative[s, a, :-1]) if slots > 1 else 0
        s2, ended = to[s, a, k], done[s, a, k]
        target = reward[s, a, k] + gamma * jnp.where(ended, 0.0, q[s2].max())
        return (q.at[s, a].add(ALPHA * (target - q[s, a])), jnp.where(ended, start, s2)), None

    def draw():
        return jnp.asarray(np.random.default_rng(0).random((STEPS, 2 + (slots > 1)), real))

    scan = jax.jit(lambda q, draws: jax.lax.scan(step, (q, jnp.int32(start)), draws)[0][0])
    ahead = draw()
    return lambda: scan(
        jnp.zeros(to.shape[:2], real), draw() if fair else ahead
    ).block_until_ready()


def in_bits(level, real, fair):
    with jax.enable_x64(real is np.float64):
        job = jax_q_learning(level, real, fair)

    def run():
        with jax.enable_x64(real is np.float64):
            job()

    return run


def columns(name):
    level, agent = rlplay.load(name), f"q-learning:alpha={ALPHA},epsilon={EPSILON}"
    rlplay.Run(level, agent).advance(steps=10 * STEPS)  # long enough to be compiled
    seconds = best_seconds(
        lambda: rlplay.Run(level, agent, seed=0).advance(steps=STEPS),
        *(in_bits(level, *how) for how in PEERS.values()),
    )
    rates = [f"{STEPS / taken / 1e6:.1f}" for taken in seconds]
    return rates, ["", *(f"{taken / seconds[0]:.1f}" for taken in seconds[1:])]


def main():
    rows = zip(["rlplay", *PEERS], *columns("frozen-lake-8x8"), *columns("cliff"), strict=True)
    print_table(["Million steps a second", "Lake 8x8", "Ratio", "Cliff", "Ratio"], rows)


if __name__ == "__main__":
    main()
