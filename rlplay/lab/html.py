"""The parts of what a notebook shows. Every function escapes the text that it is given."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DOTS_PER_INCH = 190  # shown at half of that, so that it is sharp on a fine screen


def page(title: str, facts: Iterable[str], *parts: str) -> str:
    heading = f"<p><b>{escape(title)}</b><br>{escape(' · '.join(filter(None, facts)))}</p>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{heading}{"".join(parts)}</div>'


def note(text: str) -> str:
    return f"<p><small>{escape(text)}</small></p>" if text else ""


def table(rows: Iterable[Sequence[str]]) -> str:
    """The first row holds the headings."""
    lines = []
    for at, row in enumerate(rows):
        tag, style = "td" if at else "th", "text-align:right;padding:2px 8px"
        lines.append("".join(f'<{tag} style="{style}">{escape(x)}</{tag}>' for x in row))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def picture(draw: Callable[[], "Figure"], about: str) -> str:
    """Nothing, without matplotlib."""
    if find_spec("matplotlib") is None:
        return ""
    figure, data = draw(), io.BytesIO()
    figure.savefig(data, format="png", dpi=DOTS_PER_INCH)
    width = round(figure.get_figwidth() * DOTS_PER_INCH / 2)
    source = f"data:image/png;base64,{base64.b64encode(data.getvalue()).decode()}"
    return f'<p><img src="{source}" alt="{escape(about)}" width="{width}"></p>'
