"""The README's and the manual's counts and links are right."""

import re
from pathlib import Path

import pytest

from rlplay.cli import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in (ROOT / "README.md", *ROOT.glob("rlplay/docs/*.md"))}


def test_every_command_is_in_the_table_of_commands():
    table = PAGES["commands"].read_text("utf-8").partition("\n\n| Status")[0]
    assert set(re.findall(r"(?m)^\| `(\w+)", table)) == set(COMMANDS)


@pytest.mark.parametrize("kind", ["levels", "agents", "planners", "lessons"])
def test_the_readme_counts_rightly(kind, cli):
    (count,) = re.findall(rf"(\d+) (?:short )?{kind}", PAGES["README"].read_text("utf-8"))
    assert int(count) == len(cli.json("list", kind))


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
    assert page == "README" or f"/{page}.md)" in PAGES["README"].read_text("utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_links_name_headings_that_exist(page):
    for target, anchor in re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", PAGES[page].read_text("utf-8")):
        text = (PAGES[page].parent / target if target else PAGES[page]).read_text("utf-8")
        headings = (re.sub(r"[^\w -]", "", x).lower() for x in re.findall(r"(?m)^#+ (.*)", text))
        assert anchor in [heading.replace(" ", "-") for heading in headings], target


def test_the_readme_gives_the_same_two_commands_for_powershell():
    text = PAGES["README"].read_text("utf-8")
    unix = "\n".join(re.findall(r"(?m)^python3 -m venv .*", text))
    for old, new in (("python3", "py"), (" &&", ";"), (".venv/bin/", ".\\.venv\\Scripts\\")):
        unix = unix.replace(old, new)  # PowerShell 5.1 has no &&
    assert len(unix.splitlines()) == 2
    assert f"```\n{unix}\n```" in text
