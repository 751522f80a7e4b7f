"""Carries what a table has learned over to another number of bins."""

from typing import cast

from rlplay.agents.model import ModelLearner
from rlplay.agents.tabular import Tabular
from rlplay.core.world import World
from rlplay.lab.loop import RunState
from rlplay.lab.run_stats import STATE
from rlplay.worlds.real_states import Bins
from rlplay.worlds.real_valued import Simulation


def rebin(run_state: RunState, old: World, new: World) -> None:
    """Each new bin starts with the values of the old bin that holds its centre."""
    before, after = cast(Simulation, old.dynamics), cast(Simulation, new.dynamics)
    assert isinstance(before.numbering, Bins) and isinstance(after.numbering, Bins)
    learner = run_state.learner
    sources = after.numbering.rows_in(before.numbering).ravel()
    run_state.stats.clock[STATE] = after.numbering.number(after.now)
    for name in learner.per_state:
        table = getattr(learner, name)
        rows = table[sources]
        # An old value counts as one sample. With its old count, α would be too low to correct it.
        is_count = isinstance(learner, Tabular) and table.dtype.kind == "i"
        table[new.states] = rows.clip(max=1) if is_count else rows
    learner.log.latest.fill(0)
    if isinstance(learner, ModelLearner):  # its outcomes led to the old bins
        for array in learner.model:
            array.fill(0)
