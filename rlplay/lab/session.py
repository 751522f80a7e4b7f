"""What the playground shows: a learner's run, or a planner's sweeps."""

from rlplay.lab.catalogue import Source
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.settings import split_agent
from rlplay.planning.planners import PLANNERS

Session = Run | Plan


def start(level: Source, agent: str | None, seed: int | None, **options: object) -> Session:
    name, given = split_agent(agent or "")
    if name in PLANNERS:
        return Plan(level, name, seed, **(options | given))
    return Run(level, agent, seed, **options)


def restarted(session: Session) -> Session:
    """From nothing, with the same seed and the options as they now stand."""
    agent = session.planner.name if isinstance(session, Plan) else session.agent
    options = {option.name: session.options[option.name] for option in session.in_use}
    return start(session.level, agent, session.seed, **options)
