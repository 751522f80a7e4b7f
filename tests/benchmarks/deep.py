"""The time that PPO takes to reach a score, beside rejax's and Stable-Baselines3's.

Only training is timed: neither compiling nor evaluating is. Each side is evaluated by its greedy
policy, at the same intervals. The peers play gymnax's CartPole-v1 and MinAtar's Breakout. They run
under PEERS_PYTHON, if that is set, which then needs only the `peers` extra's packages.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from tests.benchmarks.timing import print_table


class Task(NamedTuple):
    score: float
    every: int  # steps between evaluations
    most_steps: int
    seeds: int
    most_seconds: float  # for one seed


TASKS = {"cart-pole": Task(475, 2048, 100_000, 5, 10), "bricks": Task(10, 32_768, 4_000_000, 3, 20)}
EPISODES = 20
REJAX = {
    "cart-pole": {
        "env": "CartPole-v1",
        "num_envs": 8,
        "num_steps": 64,
        "num_minibatches": 8,
        "num_epochs": 4,
        "learning_rate": 0.002,
    },
    "bricks": {
        "env": "Breakout-MinAtar",
        "num_envs": 64,
        "num_steps": 32,
        "num_minibatches": 8,
        "num_epochs": 4,
        "learning_rate": 0.003,
    },
}


def rlplay_ppo(name, task):
    import rlplay
    from rlplay.core.compiling import compiled
    from rlplay.core.step import NONE
    from rlplay.lab.loop import NO_LIMIT, run_steps

    def start(seed):
        run = rlplay.Run(name, "ppo", seed=seed)
        compiled(run_steps, (run.run_state, NO_LIMIT, NO_LIMIT, NONE))
        run.goes_back = False  # as in `rlplay train`
        return lambda: run.advance(task.every), lambda: run.evaluate(EPISODES)["mean_return"]

    return start


def rejax_ppo(name, task):
    import jax
    import rejax
    from rejax.evaluate import evaluate

    ppo = rejax.PPO.create(**REJAX[name], max_grad_norm=0.5, agent_kwargs={"activation": "relu"})

    def score(state):
        def greedy(x, key):
            return ppo.actor.apply(state.actor_ts.params, x[None], method="_action_dist").mode()[0]

        limit = ppo.env_params.max_steps_in_episode
        return evaluate(greedy, state.rng, ppo.env, ppo.env_params, EPISODES, limit)[1].mean()

    def iterate(state):
        rounds = task.every // ppo.iteration_size
        return jax.lax.fori_loop(0, rounds, lambda _, x: ppo.train_iteration(x), state)

    first = jax.jit(iterate)(ppo.init_state(jax.random.PRNGKey(0)))
    iterate, score = (jax.jit(f).lower(first).compile() for f in (iterate, score))
    shape = jax.tree.structure(first)

    def start(seed):
        leaves = jax.tree.leaves(ppo.init_state(jax.random.PRNGKey(seed)))
        typed = map(
            lambda x, like: jax.numpy.asarray(x, like.dtype), leaves, jax.tree.leaves(first)
        )
        states = [jax.tree.unflatten(shape, list(typed))]

        def train():
            states[0] = jax.block_until_ready(iterate(states[0]))

        return train, lambda: float(score(states[0]))

    return start


def baselines_ppo(name, task):
    """With the settings that RL Baselines3 Zoo has tuned for it, but constant."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.evaluation import evaluate_policy

    torch.set_num_threads(1)  # quicker for so small a network
    settings = {"n_steps": 32, "batch_size": 256, "gae_lambda": 0.8, "gamma": 0.98, "n_epochs": 20}

    def start(seed):
        worlds, trials = make_vec_env("CartPole-v1", 8), make_vec_env("CartPole-v1", EPISODES, seed)
        ppo = PPO("MlpPolicy", worlds, learning_rate=0.001, seed=seed, **settings)
        return (
            lambda: ppo.learn(task.every, reset_num_timesteps=False),
            lambda: evaluate_policy(ppo, trials, EPISODES)[0],
        )

    return start


SIDES = {"rlplay": rlplay_ppo, "rejax": rejax_ppo, "Stable-Baselines3": baselines_ppo}


def reach(task, train, score):
    """Seconds and steps, and whether they were enough."""
    seconds = steps = 0
    while steps < task.most_steps and seconds < task.most_seconds:
        started = time.perf_counter()
        train()
        seconds, steps = seconds + time.perf_counter() - started, steps + task.every
        if score() >= task.score:
            return seconds, steps, True
    return seconds, steps, False


def measure(side, name):
    task = TASKS[name]
    start = SIDES[side](name, task)
    print(json.dumps([reach(task, *start(seed)) for seed in range(task.seeds)]))


def rows():
    for name in TASKS:
        ours = math.nan
        for side in list(SIDES)[: 3 if name == "cart-pole" else 2]:  # the last has no brick game
            python = os.environ.get("PEERS_PYTHON") if side != "rlplay" else None
            command = [python or sys.executable, "-m", __spec__.name, side, name]
            found = json.loads(subprocess.check_output(command).splitlines()[-1])
            seconds, steps, reached = zip(*found, strict=True)
            median = statistics.median(seconds)
            ours = median if side == "rlplay" else ours
            yield (
                f"`{name}`, {side}",
                f"{sum(reached)} of {len(reached)}",
                f"{statistics.median(steps):,}",
                f"{median:.3g}",
                f"{ours / median:.2g}",
            )


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*sys.argv[1:])
    else:
        print_table(["PPO", "Seeds that got there", "Steps", "Seconds", "rlplay's share"], rows())
