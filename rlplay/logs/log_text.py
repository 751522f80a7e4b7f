"""Decides whether a line that is not a row may be skipped."""

import re
from collections.abc import Collection

from rlplay.core.errors import InputError, quote
from rlplay.logs.log_lines import HOW_TO_WRITE, read_reward, split, trimmed

HOW_TO_COMMENT = "If it is a title or a note, start it with # and a space."
_SETTINGS = {
    "gamma": "gamma|γ|discount(?: factor| rate)?",
    "alpha": "alpha|α|learning.rate|step.size|lr",
    "epsilon": "epsilon|ε",
    "lambda": "lambda|λ",
    "initial": r"initial\w*|[VQ](?=[(\[])|starts? at",
    "actions": "actions(?= *(?:[:=]|are))",
}
_VALUE = r"(?:(?:[\s:=,;]|is|of)*(\d*[.,/]?\d+))?"


def refuse_settings(line: str) -> None:
    found = {
        name: re.search(rf"(?i)\b(?:{words})\b{_VALUE}", line) for name, words in _SETTINGS.items()
    }
    flags = " ".join(f"--{name} {x[1] or '...'}" for name, x in found.items() if x)
    if flags or re.search(r"= *[-+]?\.?\d", line):
        raise InputError(
            f"{quote(line.strip())} has settings, which a log cannot hold. Give them as flags "
            f"({flags or '--gamma, --alpha, --initial'}), and start the line with # and a space."
        )


def may_hold_data(line: str, names: Collection[str], is_above: bool, is_headed: bool) -> bool:
    """For a line above or below the rows. `is_headed`: a header or Episode 1 stands after it."""
    words = re.findall(r"[^\s,;|:()\"']+", line)
    numbers = [word for word in words if read_reward(word.rstrip(".")) is not None]
    named = [word for word in words if word in names and word not in numbers]
    if (named and numbers) or len(named + numbers) > len(words) / 2:
        return True
    if not is_above and (words[0] in names or (len(words) == 4 and words[3] in numbers)):
        return True
    return not is_headed and bool(numbers) and len(trimmed(split(line, "mixed")[0])) > 2


def why_not_a_row(line: str, fields: list[str], columns: tuple[str, ...]) -> str:
    shown, cells = quote(line.strip(" ,;|\t")), dict(zip(columns, fields, strict=False))
    if line.count('"') % 2:
        return "a quotation mark is not closed. Close it, or delete it."
    if len(fields) > len(columns):
        return (
            f"cannot read {shown}: it has too many fields. Write a decimal as 0.5. {HOW_TO_WRITE}"
        )
    if cells.get("reward") and read_reward(cells["reward"]) is None:
        return f"the reward {quote(cells['reward'])} is not a number. {HOW_TO_WRITE}"
    if cells.get("reward") and cells.get("next") == "":
        return f"{shown} has no next state. Where an episode ends, write end."
    return f"cannot read {shown}. {HOW_TO_WRITE}"
