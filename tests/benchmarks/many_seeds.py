"""Many seeds at once: `compare` against a JAX vmap, and against hand-vectorised NumPy.

Both peers do the same algorithm: they break ties at random and draw inside the timed region.
Each side's result is printed, to show that they learned the same.
"""

import secrets

import jax
import jax.numpy as jnp
import numpy as np

import rlplay
from rlplay.experiments.worker_pool import cores
from tests.benchmarks.inputs import padded
from tests.benchmarks.timing import print_table, ratios, rounds_of

SEED = secrets.randbelow(10**6)
ALPHA, EPSILON = 0.1, 0.1
SEEDS, STEPS, CHUNK = 100, 1_000_000, 1000
BANDITS, PULLS, ARMS = 2000, 1000, 10


def jax_q_learning(level):
    """The quickest form found: a vmap on each core, drawing for a chunk of steps at a time.

    It keeps one point of the curve for each chunk, and no counts or journal.
    """
    mdp = level.world.mdp
    cumulative, reward, done, to = map(jnp.array, padded(mdp))
    slots = to.shape[2]
    start, gamma, max_steps = int(mdp.starts[0]), level.options["gamma"], level.options["max_steps"]

    def step(carry, draws):
        q, s, age, earned, episodes = carry
        among = ((draws[0] < EPSILON) | (q[s] == q[s].max())).cumsum()
        a = jnp.sum(among <= draws[1] * among[-1])
        k = jnp.sum(draws[2] >= cumulative[s, a, :-1]) if slots > 1 else 0
        s2, r, ended = to[s, a, k], reward[s, a, k], done[s, a, k]
        target = r + gamma * jnp.where(ended, 0.0, q[s2].max())
        over = ended | (age + 1 >= max_steps)
        q = q.at[s, a].add(ALPHA * (target - q[s, a]))
        s2, age = jnp.where(over, start, s2), jnp.where(over, 0, age + 1)
        return (q, s2, age, earned + r, episodes + over), None

    def chunk(carry, key):
        draws = jax.random.uniform(key, (CHUNK, 2 + (slots > 1)))
        (*carry, earned, episodes), _ = jax.lax.scan(step, (*carry, 0.0, 0), draws, unroll=4)
        return tuple(carry), (earned, episodes)

    def run(key):
        fresh = jnp.zeros(to.shape[:2]), jnp.int32(start), jnp.int32(0)
        return jax.lax.scan(chunk, fresh, jax.random.split(key, STEPS // CHUNK))[1]

    keys = jax.random.split(jax.random.key(SEED), (jax.device_count(), SEEDS // jax.device_count()))
    on_every_core = jax.pmap(jax.vmap(run))

    def job():
        earned, episodes = (
            np.asarray(x)[..., -STEPS // CHUNK // 10 :] for x in on_every_core(keys)
        )
        return earned.sum() / episodes.sum()

    return job


def numpy_testbed():
    """It keeps the mean reward, but no band, length or regret."""
    rng, rows = np.random.default_rng(SEED), np.arange(BANDITS)
    means = rng.standard_normal((ARMS, BANDITS))  # arms first: NumPy is slow along a short axis
    q, n, curve = np.zeros((ARMS, BANDITS)), np.zeros((ARMS, BANDITS)), np.zeros(PULLS)
    arms = np.arange(ARMS, dtype=np.uint8)[:, None]
    for pull in range(PULLS):
        best = q == q.max(axis=0)
        a = (best * arms).max(axis=0)
        tied = np.flatnonzero(best.sum(axis=0, dtype=np.uint8) > 1)
        a[tied] = (best[:, tied] * rng.random((ARMS, len(tied)))).argmax(axis=0)
        exploring = np.flatnonzero(rng.random(BANDITS) < EPSILON)
        a[exploring] = rng.integers(ARMS, size=len(exploring))
        at = a.astype(np.intp) * BANDITS + rows
        r = means.ravel()[at] + rng.standard_normal(BANDITS)
        n.ravel()[at] = tries = n.ravel()[at] + 1
        q.ravel()[at] += (r - q.ravel()[at]) / tries
        curve[pull] = r.mean()
    return curve[-PULLS // 10 :].mean()


def ours(level, agent, seeds, steps):
    def job():
        found = rlplay.compare(level, [agent], seeds=seeds, steps=steps, seed=SEED)
        return found.agents[0].summary["return"].mean

    return job


def race(name, our_job, peer_name, peer_job, rounds):
    results = {}
    jobs = (lambda: results.update(ours=our_job()), lambda: results.update(peer=peer_job()))
    our_seconds, peer_seconds = rounds_of(*jobs, rounds=rounds)
    return (
        name,
        f"{min(our_seconds):.3g} s",
        f"{peer_name} {min(peer_seconds):.3g} s",
        ratios(peer_seconds, our_seconds),
        f"{results['ours']:.2f}, {results['peer']:.2f}",
    )


def rows():
    for name in ("cliff", "frozen-lake-8x8"):
        level = rlplay.load(name)
        job = ours(level, f"q-learning:alpha={ALPHA},epsilon={EPSILON}", SEEDS, STEPS)
        title = f"`{name}`, {SEEDS} seeds of {STEPS:,} steps"
        yield race(title, job, "JAX", jax_q_learning(level), rounds=3)
    job = ours("testbed", f"q-learning:epsilon={EPSILON}", BANDITS, PULLS)
    title = f"`testbed`, {BANDITS:,} seeds of {PULLS:,} pulls"
    yield race(title, job, "NumPy", numpy_testbed, rounds=7)


def main():
    jax.config.update("jax_num_cpu_devices", cores())
    print_table(["Job", "rlplay", "Peer", "Median ratio, and worst", "Their returns"], rows())


if __name__ == "__main__":
    main()
