"""A check of a student's own features, on the chase. It does not ask how well they play."""

import pickle

from rlplay.coursework.check import Answer, Check
from rlplay.lab.run import Run

STATES = 60


def own_features_check(seed: int) -> Check:
    run, states = Run("chase", "random", seed), []
    for _ in range(STATES):
        states.append((run.state, run.world.observe(run.s, True), list(run.world.actions(run.s))))
        run.step()

    def judge(answers: list[Answer]) -> str | None:
        pairs = zip(states, answers, strict=True)
        found = [dict(zip(actions, x.features, strict=True)) for (*_, actions), x in pairs]
        if all(f == next(iter(state.values())) for state in found for f in state.values()):
            return "In each state, every action has the same features. So no action can be best."
        first: dict[str, dict[str, float]] = {}
        if all(first.setdefault(a, f) == f for state in found for a, f in state.items()):
            return "Your features are the same in every state. Use state.observation."
        return None

    return Check("your own features", [("features", pickle.dumps(states))], judge)
