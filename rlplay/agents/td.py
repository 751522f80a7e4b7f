from dataclasses import replace

import numpy as np

from rlplay.agents.fixed_policy import INITIAL_V, Passive
from rlplay.agents.n_steps import N_STEPS, S2, VISIT, S, StepsUpdate, new_held_steps
from rlplay.agents.options import ALPHA, rate
from rlplay.agents.sarsa_lambda import LAMBDA, LEAST_TRACE, TraceUpdate
from rlplay.agents.updates import SampleUpdate
from rlplay.core.errors import InputError
from rlplay.core.learner import AgentSpec
from rlplay.core.options import POLICY
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import NONE


class TemporalDifference(Passive, compiles=True):
    """V(s) ← (1 - α)·V(s) + α·[r + γ·V(s')]"""

    name = "td"
    title = "Temporal difference"
    about = (
        "Follows a fixed policy, and after each step moves V(s) towards the reward plus V of the "
        "next state. V alone gives no policy without T and R, which is why others learn Q."
    )
    options = (POLICY, ALPHA, replace(N_STEPS, default=1), replace(LAMBDA, default=0.0), INITIAL_V)
    updates = (SampleUpdate, StepsUpdate, TraceUpdate)
    per_state = ("n", "v", "samples")
    future = "V({s2})"
    no_update_note = "This step's update waits for n rewards."
    more_updates_note = "{} more updates, for other steps"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.learning_rate = rate(spec.options, ALPHA)
        self.n_steps, self.has_traces = spec.options["n"], spec.options["lambda"] > 0
        if self.n_steps > 1 and self.has_traces:
            raise InputError(
                "td looks n steps ahead or keeps traces, not both. Set n=1 or lambda=0."
            )
        self.held = new_held_steps(self.n_steps > 1)
        self.decay = self.gamma * spec.options["lambda"]
        self.e = np.zeros(len(self.v) * self.has_traces)
        self.traced = np.zeros(len(self.e), np.int64)  # the states that have a trace
        self.traced_count = np.zeros(int(self.has_traces), np.int64)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.samples[s] += 1
        if self.n_steps > 1:
            self.held.add(s, 0, r, NONE if done else s2, NONE, self.samples[s])
            self.update_held(1 if done else self.n_steps)
            return
        old, alpha = self.v[s], self.learning_rate.at(self.samples[s])
        next_s, future = (NONE, 0.0) if done else (s2, self.v[s2])
        self.v[s] = new = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.record(SampleUpdate(s, 0, next_s, NONE, old, alpha, r, self.gamma, future, new))
        if self.has_traces:
            self.update_traced(s, r + self.gamma * future - old)
            if done:
                self.on_truncated(s2)

    def on_truncated(self, s: int) -> None:
        if self.n_steps > 1:
            self.update_held(1)
        if self.has_traces:
            for i in range(self.traced_count[0]):
                self.e[self.traced[i]] = 0.0
            self.traced_count[0] = 0

    def update_held(self, least: int) -> None:
        """Update each step that has at least so many rewards."""
        held = self.held
        while held.waiting() >= least:
            s, s2, alpha = (
                held.oldest(S),
                held.newest(S2),
                self.learning_rate.at(held.oldest(VISIT)),
            )
            update = held.release(self.v[s], alpha, self.gamma, 0.0 if s2 == NONE else self.v[s2])
            self.v[s] = update.new
            self.record(update)

    def update_traced(self, here: int, delta: float) -> None:
        """The state `here` has had its update, and its trace is replaced by 1."""
        self.e[here], kept = 0.0, 0
        for i in range(self.traced_count[0]):
            s = self.traced[i]
            old, alpha, e = (
                self.v[s],
                self.learning_rate.at(self.samples[s]),
                self.e[s] * self.decay,
            )
            self.e[s] = e if e >= LEAST_TRACE else 0.0
            if e >= LEAST_TRACE:
                self.v[s] = new = old + alpha * delta * e
                self.record(TraceUpdate(s, 0, old, alpha, delta, e, new))
                self.traced[kept] = s
                kept += 1
        self.e[here], self.traced[kept], self.traced_count[0] = 1.0, here, kept + 1

    def readouts(self) -> dict[str, Readout]:
        traces = Readout("e", "e: its share of the last δ", Scale.SHARE, self.e.__getitem__)
        return super().readouts() | ({"traces": traces} if self.has_traces else {})
