"""Q-learning steps a second: `Run.advance` against a jitted JAX scan."""

import time

import jax
import jax.numpy as jnp
import numpy as np

import rlplay

ALPHA, EPSILON, STEPS = 0.1, 0.1, 5_000_000


def jax_q_learning(level):
    """The quickest form found: tables for the world, and random numbers drawn ahead, untimed.

    It keeps no counts, curve or journal, and takes the first of equal actions.
    """
    mdp = level.world.mdp
    slots = np.diff(mdp.first).max()
    outcome = np.minimum(mdp.first[:-1, None] + np.arange(slots), len(mdp.to) - 1)
    outcome = outcome.reshape(len(mdp.choices), mdp.width, slots)
    cumulative = jnp.array(mdp.prob[outcome].cumsum(axis=2))
    to, reward, done = (jnp.array(array[outcome]) for array in (mdp.to, mdp.reward, mdp.done))
    start, gamma = int(mdp.starts[0]), level.options["gamma"]

    def step(carry, draws):
        (q, s), (explore, random_action, luck) = carry, draws
        a = jnp.where(explore, random_action, jnp.argmax(q[s]))
        k = jnp.sum(luck >= cumulative[s, a, :-1]) if slots > 1 else 0
        s2, ended = to[s, a, k], done[s, a, k]
        target = reward[s, a, k] + gamma * jnp.where(ended, 0.0, q[s2].max())
        return (q.at[s, a].add(ALPHA * (target - q[s, a])), jnp.where(ended, start, s2)), None

    rng = np.random.default_rng(0)
    draws = rng.random(STEPS) < EPSILON, rng.integers(0, 4, STEPS), rng.random(STEPS)
    draws = tuple(map(jnp.array, draws))
    scan = jax.jit(lambda q, draws: jax.lax.scan(step, (q, jnp.int32(start)), draws)[0][0])
    return lambda: scan(jnp.zeros(outcome.shape[:2]), draws).block_until_ready()


def rlplay_q_learning(level):
    agent = f"q-learning:alpha={ALPHA},epsilon={EPSILON}"
    return lambda: rlplay.Run(level, agent, seed=0).advance(steps=STEPS)


def best_seconds(*jobs, rounds=5):
    """The best time of each job, taking turns. The first round warms up."""
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, seconds in zip(jobs, times, strict=True):
            started = time.perf_counter()
            job()
            seconds.append(time.perf_counter() - started)
    return [min(seconds[1:]) for seconds in times]


def main():
    for name in ("frozen-lake-8x8", "cliff"):
        level = rlplay.load(name)
        ours, peer = best_seconds(rlplay_q_learning(level), jax_q_learning(level))
        print(
            f"{name}: rlplay {STEPS / ours / 1e6:.1f}M steps/s, "
            f"JAX {STEPS / peer / 1e6:.1f}M, ratio {peer / ours:.2f}"
        )


if __name__ == "__main__":
    main()
