"""Steps a second through `Run.advance`: Q-learning against JAX, and the generalising learners."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np

import rlplay
from tests.benchmarks.timing import best_seconds

ALPHA, EPSILON, STEPS = 0.1, 0.1, 3_000_000
PEERS = {
    "JAX": (np.float64, True),
    "JAX, 32 bits": (np.float32, True),
    "JAX, stripped": (np.float32, False),
}


def jax_q_learning(level, real, fair):
    """A jitted scan over tables of the type `real`, which keeps no counts, curve or journal.

    If it is not `fair`, it takes the first of equal actions, so that it never learns the lake, and
    its random numbers are drawn before the clock starts.
    """
    mdp = level.world.mdp
    slots = np.diff(mdp.first).max()
    outcome = np.minimum(mdp.first[:-1, None] + np.arange(slots), len(mdp.to) - 1)
    outcome = outcome.reshape(len(mdp.choices), mdp.width, slots)
    cumulative = jnp.array(mdp.prob[outcome].cumsum(axis=2), real)
    reward, done = jnp.array(mdp.reward[outcome], real), jnp.array(mdp.done[outcome])
    to = jnp.array(mdp.to[outcome], np.int32)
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
        jnp.zeros(outcome.shape[:2], real), draw() if fair else ahead
    ).block_until_ready()


def in_bits(level, real, fair):
    with jax.enable_x64(real is np.float64):
        job = jax_q_learning(level, real, fair)

    def run():
        with jax.enable_x64(real is np.float64):
            job()

    return run


def advancing(level, agent, steps):
    return lambda: rlplay.Run(level, agent, seed=0).advance(steps=steps)


def main():
    for name in ("frozen-lake-8x8", "cliff"):
        level = rlplay.load(name)
        ours = advancing(level, f"q-learning:alpha={ALPHA},epsilon={EPSILON}", STEPS)
        jobs = {"rlplay": ours, **{who: in_bits(level, *how) for who, how in PEERS.items()}}
        seconds = best_seconds(*jobs.values())
        for who, taken in zip(jobs, seconds, strict=True):
            print(
                f"{name}: {who} {STEPS / taken / 1e6:.1f}M steps/s, ratio {taken / seconds[0]:.2f}"
            )
    learners = {"linear-q": 10**6, "dqn": 5000}
    for name, (agent, steps) in itertools.product(
        ("book", "chase", "chase-large"), learners.items()
    ):
        (taken,) = best_seconds(advancing(rlplay.load(name), agent, steps), rounds=2)
        print(f"{name}: {agent} {steps / taken:,.0f} steps/s")


if __name__ == "__main__":
    main()
