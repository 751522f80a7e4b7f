"""Removes the extra characters in text that is copied from a web page, a chat or a spreadsheet."""

import re

_SPACES = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_FENCE = re.compile(r"^```\w* *$", re.MULTILINE)
_SEPARATOR_HINT = re.compile(r'\A\s*+"?sep=.\W*?$', re.MULTILINE)  # Excel's


def tidy(text: str) -> str:
    """A removed line is left empty, so line numbers stay. Every line ends in a plain newline."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for page_break in "\v\f\x1c\x1d\x1e\x85\u2028\u2029":
        text = text.replace(page_break, "\n")
    if not text.isascii():
        text = _INVISIBLE.sub("", _SPACES.sub(" ", text))
    if "```" in text:
        text = _FENCE.sub("", text)
    return _SEPARATOR_HINT.sub(lambda hint: "\n" * hint[0].count("\n"), text)


def straight_quotes(text: str) -> str:
    return re.sub("[‘’]", "'", re.sub("[“”„]", '"', text))
