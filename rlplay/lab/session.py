"""What the playground shows: a learner's run, or a planner's sweeps."""

from typing import NamedTuple

from rlplay.core.options import Values
from rlplay.lab.catalogue import Source
from rlplay.lab.level import Level
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.settings import settle, split_agent
from rlplay.planning.planners import PLANNERS

Session = Run | Plan


class Recipe(NamedTuple):
    """What `start` needs to begin a session again, with its options as they now stand."""

    level: Level
    agent: str
    seed: int
    options: Values


def start(
    level: Source, agent: str | None, seed: int | None, options: Values | None = None
) -> Session:
    name, given = split_agent(agent or "")
    if name in PLANNERS:
        return Plan(level, name, seed, **{**(options or {}), **given})
    return Run(level, agent, seed, **(options or {}))


def recipe(session: Session) -> Recipe:
    agent = session.planner.name if isinstance(session, Plan) else session.agent
    options = {option.name: session.options[option.name] for option in session.in_use}
    return Recipe(session.level, agent, session.seed, options)


def restarted(session: Session) -> Session:
    """From nothing, with the same seed and options."""
    level, agent, seed, options = recipe(session)
    if isinstance(session, Run) and session.settings.learner.own:
        # Its file is read again, and its arguments may have changed. Keep only what was chosen.
        usable = settle(level, agent, {}).values
        chosen = (o.name for o in session.in_use if options[o.name] != o.default)
        options = {name: options[name] for name in chosen if name in usable}
    return start(level, agent, seed, options)


def spec(run: Run) -> str:
    """The AGENT that gives this learner, with the options that differ from the level's."""
    usual = settle(run.level, run.agent, {}).values
    changed = []
    for option in run.in_use:
        value = run.options[option.name]
        if value != usual[option.name]:
            # A number keeps every digit, but each option has its own word for None.
            changed.append(f"{option.name}={option.show(None) if value is None else value}")
    return f"{run.agent}:{','.join(changed)}" if changed else run.agent
