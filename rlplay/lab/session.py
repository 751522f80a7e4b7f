"""What the playground shows: a learner's run, or a planner's sweeps."""

from typing import NamedTuple

from rlplay.agents.own_base import RunsOwnCode
from rlplay.core.options import Values, defaults
from rlplay.lab.catalogue import Source, load
from rlplay.lab.level import Level
from rlplay.lab.own_planner import is_planner
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.settings import resolve_settings, split_agent
from rlplay.lab.user_argument import from_user, users_code, without_options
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
    code = users_code(agent, name)
    if is_planner(code) if code else name in PLANNERS:
        name = without_options(agent or "", name) if code else name
        return Plan(level, name, seed, **{**(options or {}), **given})
    return Run.from_data(level, agent, seed, options or {})


def start_watching(source: Source, agent: str | None, seed: int | None, options: Values) -> Session:
    """With no agent, and no option of a learner's, it is the planner if the world suggests one."""
    level = load(source)
    planner = level.blueprint.world_class.suggested_planner
    if agent is None and planner:
        usable = defaults((*level.shaping, *PLANNERS[planner].options))
        agent = planner if options.keys() <= usable.keys() else None
    return start(level, agent, seed, options)


def _named(run: Run) -> str:
    return run.learner.given if isinstance(run.learner, RunsOwnCode) else run.agent


def _as_given(run: Run, agent: str) -> str:
    """If the run's agent is a file, the user named it, and it may be run again."""
    return from_user(agent) if run.learner.is_users_code else agent


def recipe(session: Session) -> Recipe:
    agent = session.planner.name if isinstance(session, Plan) else _named(session)
    options = {option.name: session.options[option.name] for option in session.in_use}
    return Recipe(session.level, agent, session.seed, options)


def restarted(session: Session) -> Session:
    """From nothing, with the same seed and options."""
    level, agent, seed, options = recipe(session)
    if isinstance(session, Run) and session.learner.is_users_code:
        # Its file is read again, and its arguments may have changed. Keep only what was chosen.
        usable = resolve_settings(level, agent, {}).values
        chosen = (o.name for o in session.in_use if options[o.name] != o.default)
        options = {name: options[name] for name in chosen if name in usable}
    return start(level, agent, seed, options)


def spec(run: Run) -> str:
    """The AGENT that gives this learner, with the options that differ from the level's."""
    usual, options = resolve_settings(run.level, _named(run), {}), run.options
    names = {name for name, value in options.items() if value != usual.values[name]}
    if options.get("explore") == "bonus":
        # Naming the bonus, or k, says that it has no ε unless ε is named too.
        if ("epsilon" in options) != ("epsilon" in usual.options):
            names.add("explore")
        if "epsilon" in options and names & {"explore", "epsilon", "k"}:
            names |= {"explore", "epsilon"}
    changed = []
    for option in run.in_use:
        if option.name in names:
            value = options[option.name]
            # A number keeps every digit, but each option has its own word for None.
            changed.append(f"{option.name}={option.show(None) if value is None else value}")
    return _as_given(run, f"{run.agent}:{','.join(changed)}" if changed else run.agent)
