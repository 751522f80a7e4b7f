"""Chooses the learner for a user's code, by what the code defines."""

import random

from rlplay.agents.linear import FEATURES as FEATURE_LIST
from rlplay.agents.options import ALPHA, INITIAL_Q
from rlplay.agents.own import FROM_LEVEL, OwnLearner, OwnPassive
from rlplay.agents.own_base import RunsOwnCode
from rlplay.agents.own_file import AGENT, PLANNER, STRATEGY, Code, about, options_of
from rlplay.agents.own_parts import OwnFeatures, OwnStrategy
from rlplay.core.errors import InputError, printable
from rlplay.core.options import POLICY, Option


def own_learner(code: Code, name: str) -> type[RunsOwnCode]:
    form, main, features = code.load(random.Random(0))
    if form == PLANNER:
        raise InputError(
            f"{code.name} plans and does not learn. Use: rlplay solve --method {printable(name)}"
        )
    own = options_of(main, (*FROM_LEVEL, "seed")) if form in (AGENT, STRATEGY) else ()
    base: type[RunsOwnCode]
    usual: tuple[Option, ...]
    if form == AGENT:
        base, usual = (OwnLearner, ()) if hasattr(main, "act") else (OwnPassive, (POLICY,))
        title, what = printable(main.__name__), "Your own agent"
        # With features and no table, it has no use for a number for each state.
        uses_table = not (features and callable(getattr(main, "q", None)))
    elif form == STRATEGY:
        base, usual, uses_table = OwnStrategy, (ALPHA, INITIAL_Q), True
        title, what = "Your strategy", "Q-learning, with each action chosen by your function"
    else:
        base, uses_table = OwnFeatures, False
        usual = tuple(option for option in base.options if option is not FEATURE_LIST)
        title, what = "Your features", "Linear Q-learning, with your own features"
    own_names = tuple(option.name for option in own)
    attributes = {
        "__doc__": (base if form == AGENT else base.like).__doc__,
        "code": code,
        "name": str(name),
        "given": name,
        "title": title,
        "about": about(main, f"{what}, from {code.name}."),
        "options": (*(option for option in usual if option.name not in own_names), *own),
        "own_options": own_names,
        "uses_table": uses_table,
    }
    return type(base.__name__, (base,), attributes)
