"""The network, and the learners that have one."""

import numpy as np
import pytest

import rlplay
from rlplay.agents import policy_gradient
from rlplay.agents.network import new_network
from rlplay.core.compiling import _key
from rlplay.core.rng import stream
from rlplay.lab.loop import run_steps
from tests.agents.test_function_approximation import slopes
from tests.helpers import compiled, plain, state_of
from tests.serving import needs_unix

DEEP = ("dqn", "actor-critic", "ppo")


def in_64_bits(network):
    return network._replace(weights=network.weights.astype(float))


def randomise(network, size=0.3):
    network.weights[:] = np.random.default_rng(0).normal(0, size, len(network.weights))


@pytest.mark.parametrize("sizes", [(3, 5, 4, 2), (70, 4, 1), (2, 3, 3, 3, 3)])
def test_the_gradient_matches_finite_differences(sizes):
    rng, network = np.random.default_rng(0), new_network(sizes, 8, stream(0, ""))
    randomise(network)
    x = (rng.normal(size=(5, sizes[0])) * rng.integers(2, size=(5, sizes[0]))).astype(np.float32)
    y, exact = rng.normal(size=(5, sizes[-1])), in_64_bits(network)
    network.load(x, np.arange(5))
    network.forward(network.weights, 5)
    for i, k in np.ndindex(y.shape):
        network.set_slope(i, k, network.output(i, k) - y[i, k])
    network.backward(5)
    expected = slopes(lambda: ((exact.outputs(x) - y) ** 2).sum() / 2, exact.weights)
    assert network.gradient == pytest.approx(expected, abs=1e-4)


def test_adam_follows_its_paper():
    """Algorithm 1 of Kingma and Ba (2015)."""
    network, w, m, v = new_network((2, 2), 1, stream(0, "")), 0, 0, 0
    for t, g in enumerate(np.random.default_rng(0).normal(size=(20, 6)), 1):
        network.gradient[:] = g
        network.descend(0.01, 0.1)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        w -= 0.01 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 0.1)
    assert network.weights == pytest.approx(w, abs=1e-6)


@pytest.mark.parametrize("agent", ["actor-critic", "ppo:epochs=1"])
def test_a_policy_learner_follows_the_gradient_of_its_objective(agent):
    run = rlplay.Run("cart-pole", agent, seed=0, layers="6x5", rollout=40, alpha=0, entropy=0.1)
    learner, is_ppo = run.learner, agent != "actor-critic"
    randomise(learner.network)
    steps = learner.rollout
    with plain():
        run.advance(steps=39)
        steps.log_chance[:] += np.linspace(-0.6, 0.6, 40)  # as if π had changed since
        run.step()
    exact = in_64_bits(learner.network)

    def loss():
        outputs = exact.outputs(steps.x)
        log_pi = outputs[:, :2] - np.logaddexp(outputs[:, :1], outputs[:, 1:2])
        taken = log_pi[np.arange(40), steps.a]
        ratio = np.exp(taken - steps.log_chance)
        clipped = np.minimum(ratio * steps.advantage, ratio.clip(0.8, 1.2) * steps.advantage)
        entropy = -(np.exp(log_pi) * log_pi).sum(axis=1)
        error = outputs[:, 2] - steps.target / learner.v_size
        gain = (clipped if is_ppo else taken * steps.advantage) + 0.1 * entropy
        return np.mean(policy_gradient.VALUE_WEIGHT * error**2 / 2 - gain)

    assert learner.network.gradient == pytest.approx(slopes(loss, exact.weights), abs=1e-5)


def test_an_advantage_sums_the_errors_of_its_own_episode():
    run = rlplay.Run("cart-pole", "ppo:rollout=5", seed=0, max_steps=3, gamma=0.5)
    run.advance(steps=5)  # V is 0, so each δ is 1
    k = 0.5 * 0.95
    assert run.learner.rollout.target == pytest.approx([1 + k + k * k, 1 + k, 1, 1 + k, 1])


@pytest.mark.parametrize("options", ["", "replay=off", "target_network=off"])
def test_dqn_follows_the_gradient_towards_targets_from_the_right_network(options):
    run = rlplay.Run("cart-pole", f"dqn:layers=6x5,alpha=0,{options}", seed=0)
    dqn = run.learner
    randomise(dqn.network)
    dqn.target[:] = dqn.network.weights[::-1]
    with plain():
        run.advance(steps=50)
    rows = [49] if options == "replay=off" else dqn.rows
    x, x2, _, a, r, next_actions = (column[rows] for column in dqn.replay)
    exact = in_64_bits(dqn.network)
    target = exact if options == "target_network=off" else exact._replace(weights=dqn.target)
    y = r + 0.99 * target.outputs(x2).max(axis=1) * (next_actions > 0)
    expected = slopes(
        lambda: np.mean((exact.outputs(x)[np.arange(len(a)), a] - y) ** 2) / 2, exact.weights
    )
    assert dqn.network.gradient == pytest.approx(expected, abs=1e-5)
    assert dqn.last_updates()[0].new == pytest.approx(y[0], abs=1e-5)
    assert len(set(rows)) > 15 or options == "replay=off"


@pytest.mark.parametrize("world", ["cliff", "gym:Taxi-v4", "bricks"])
@pytest.mark.parametrize("agent", ["dqn", "actor-critic:rollout=9", "ppo:rollout=70"])
def test_a_run_is_the_same_whenever_it_is_compiled_saved_or_taken_back(agent, world, tmp_path):
    slow, mixed = (rlplay.Run(world, agent, seed=0) for _ in range(2))
    with plain():
        slow.advance(steps=150)
        mixed.advance(steps=40)
    mixed.save(tmp_path / "run.rlplay")
    mixed = rlplay.open(tmp_path / "run.rlplay")
    with plain() if world == "bricks" else compiled():  # each kind of world is a slow compilation
        mixed.advance(steps=160)
        mixed.back(50)
    assert state_of(mixed) == state_of(slow)


@needs_unix
@pytest.mark.parametrize("agent", DEEP)
def test_a_guest_can_ask_for_its_machine_code(agent):
    from rlplay.serve.machine_code import read_request, write_request

    args = rlplay.Run("bricks", agent, seed=0).run_state, 1, 1, -1
    assert _key(*read_request(write_request(run_steps, args))) == _key(run_steps, args)


def test_ppo_balances_the_pole():
    run = rlplay.Run("cart-pole", seed=0)
    with plain():
        run.advance(steps=10_000)
        assert run.evaluate(3)["mean_return"] >= 150  # random play lasts 22 steps


@pytest.mark.parametrize("agent", ["actor-critic", "ppo"])
def test_a_policy_learner_comes_near_the_optimum(agent):
    run = rlplay.Run("book", agent, seed=0)
    with compiled():
        run.advance(steps=50_000)
    assert run.policy_value >= 0.9 * run.optimal_value


def test_only_the_inputs_that_reach_the_choice_have_influence():
    run = rlplay.Run("cart-pole", "ppo:layers=2", seed=0)
    first, last = run.learner.network.matrices(run.learner.network.weights)
    first[...], first[2], last[:2, :2] = 0, (1, -1), np.eye(2)  # push where the pole leans
    angle = run.learner.inputs[run.s, 2]
    assert run.learner.influences(run.s) == pytest.approx([0, 0, abs(angle) / 2, 0])


def test_new_layers_start_a_new_network_and_stepping_back_brings_the_old_one():
    run = rlplay.Run("book", "dqn", seed=0)
    run.advance(steps=60)
    learned = run.values
    run.step()
    run.change(layers="8 × 4")
    assert (run.options["layers"], any(run.values.values())) == ("8x4", False)
    run.back()
    assert run.values == learned


@pytest.mark.parametrize("layers", ["", "0", "513", "8x", "8x8x8x8x8", "-4", "²", "9" * 5000])
def test_bad_layers_are_refused(layers):
    with pytest.raises(rlplay.InputError, match="such as 32 or 64x64"):
        rlplay.Run("book", "ppo", layers=layers)


@pytest.mark.parametrize("agent", ["actor-critic", "ppo"])
def test_a_policy_learner_that_diverges_stops_with_finite_numbers(agent):
    run = rlplay.Run("cart-pole", agent, seed=0, alpha=1000, rollout=32)
    with plain(), pytest.raises(rlplay.HaltError, match="diverged"):
        run.advance(steps=2000)
    assert np.isfinite(run.learner.network.weights).all()
