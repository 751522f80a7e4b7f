"""rlplay list."""

import shutil
import textwrap
from typing import Any

import click

from rlplay.agents import LEARNERS
from rlplay.agents import TOPICS as LEARNER_TOPICS
from rlplay.cli import flags
from rlplay.cli.output import Printer, print_json
from rlplay.core.topics import by_topic
from rlplay.course.challenges.built_in import CHALLENGES, daily
from rlplay.course.lessons.lesson import built_in_lessons, course_of
from rlplay.coursework.assignments import assignments
from rlplay.lab.catalogue import TOPICS, built_in, built_in_names
from rlplay.planning.planners import PLANNERS
from rlplay.tui.theme import Theme

KINDS = ("levels", "agents", "planners", "lessons", "challenges", "assignments")
INDENT = 23


def _entries(kind: str) -> list[dict[str, Any]]:
    if kind == "levels":
        levels = map(built_in, built_in_names())
        return [
            {"name": x.name, "title": x.title, "about": x.about, "agent": x.suggested_agent}
            for x in levels
        ]
    if kind == "assignments":
        return [
            {"name": x.name, "title": x.title, "about": x.about} for x in assignments().values()
        ]
    if kind in ("lessons", "challenges"):
        challenges = [*CHALLENGES, daily()._replace(name="daily")]
        course = built_in_lessons() if kind == "lessons" else challenges
        return [{"name": x.name, "title": x.title, "about": x.about} for x in course]
    agents = LEARNERS.values() if kind == "agents" else PLANNERS.values()
    return [
        {
            "name": x.name,
            "title": x.title,
            "about": x.about,
            "options": [option.name for option in x.options],
        }
        for x in agents
    ]


def _by_topic(kind: str) -> list[dict[str, Any]]:
    entries = {entry["name"]: entry for entry in _entries(kind)}
    topics = dict.fromkeys(entries, "")
    if kind == "lessons":
        topics = {name: course_of(number) for number, name in enumerate(entries, 1)}
    elif kind in ("levels", "agents"):
        topics = by_topic(TOPICS if kind == "levels" else LEARNER_TOPICS, entries)
    return [entries[name] | ({"topic": topic} if topic else {}) for name, topic in topics.items()]


@click.command("list")
@click.argument("kind", type=click.Choice(KINDS, case_sensitive=False), required=False)
@flags.json_flag
@flags.theme_flags
def list_command(kind: str | None, as_json: bool, theme: Theme) -> None:
    """List what is built in."""
    lists = {name: _by_topic(name) for name in ([kind] if kind else KINDS)}
    if as_json:
        print_json([{**entry, "kind": name[:-1]} for name in lists for entry in lists[name]])
        return
    out = Printer(theme)
    width = min(110, max(60, shutil.get_terminal_size().columns))
    for name, entries in lists.items():
        heading = ""
        for entry in entries:
            topic = f": {entry['topic'].lower()}" if "topic" in entry else ""
            if heading != name.capitalize() + topic:
                heading = name.capitalize() + topic
                out.say(heading, bold=True)
            text = f"{entry['title']}. {entry['about']}" if kind else entry["title"]
            head = f"  {entry['name']}".ljust(INDENT)
            out.say(textwrap.fill(text, width, initial_indent=head, subsequent_indent=" " * INDENT))
