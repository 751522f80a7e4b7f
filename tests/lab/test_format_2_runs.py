"""Runs of format 2, for every learner and kind of world, open whole and go on alike.

Run as a program, it saves those that are missing. A file that was released is never made again.
"""

import json
from pathlib import Path

import pytest

import rlplay
from rlplay.agents import LEARNERS
from rlplay.agents.deep import DeepLearner
from tests.helpers import plain
from tests.lab.test_any_saved_state import WITH_OPTIONS, in_the_middle_of_an_episode
from tests.worlds.test_every_world import LEVELS

FOLDER = Path(__file__).parents[1] / "saved" / "format-2"
RECORD = FOLDER / "expected.json"
EXPECTED = json.loads(RECORD.read_text(encoding="utf-8"))
PAIRS = {
    "gym:CartPole-v1": "linear-q",
    "mountain-car": "sarsa",
    "cart-pole": "ppo",
    "bricks": "linear-sarsa",
    "chase-small": "linear-q",
    "car-rental": "random",
    "gambler": "optimal",
    "crawler": "expected-sarsa",
    "racing-car": "model-based",
    "broken-toe": "thompson",
    "drifting-arms": "exploratory-q",
}


def _weighted(numbers):
    return sum(place * x for place, x in enumerate(numbers, 1))


def facts(run):
    return {
        "steps": run.steps,
        "state": run.s,
        "moves": len(run.played),
        "returns": float(run.curve.returns.sum()),
        "values": _weighted(run.values.values()) if run.world.has_model else 0,
        "weights": _weighted((run.weights or {}).values()),
        "updated": _weighted(float(update.new) for update in run.learner.last_updates()),
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_whole_and_goes_on_as_it_would_have(name):
    run = rlplay.open(FOLDER / f"{name}.rlplay")
    found = [facts(run)]
    with plain():
        run.advance(steps=30)
    found.append(facts(run))
    # A network's last digits depend on the processor.
    close = 1e-3 if isinstance(run.learner, DeepLearner) else 1e-9
    assert found == [pytest.approx(each, rel=close, abs=close) for each in EXPECTED[name]]


def save_new_runs():
    # Each file takes about 6 kB, so one serves both a world and a learner where it can.
    pairs = {name: rlplay.load(name).suggested_agent for name in LEVELS.values()} | PAIRS
    runs = [
        *((name, agent, {}) for name, agent in pairs.items()),
        *(("book", agent, {}) for agent in LEARNERS if agent not in pairs.values()),
        *(("book", agent, options) for agent, options in WITH_OPTIONS),
    ]
    for level, agent, options in runs:
        name = "-".join([level.replace(":", "-"), agent, *options])
        if name not in EXPECTED:
            run = in_the_middle_of_an_episode(level, agent, **options)
            run.move(0)
            run.save(FOLDER / f"{name}.rlplay", overwrite=True)
            EXPECTED[name] = [facts(run)]
            run.advance(steps=30)
            EXPECTED[name].append(facts(run))
    rows = (f"{json.dumps(name)}: {json.dumps(both)}" for name, both in EXPECTED.items())
    RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    save_new_runs()
