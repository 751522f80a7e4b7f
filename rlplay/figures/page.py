"""A figure whose text stays text, in any script, wherever it is saved or shown."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

FONT = "DejaVu Sans"  # it comes with matplotlib


@cache
def _letters(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # removed since matplotlib listed it, or not readable
        return frozenset(FT2Font(path).get_charmap())
    return frozenset()


@cache
def _font_with(letter: str) -> str | None:
    if not letter.isprintable() or ord(letter) in _letters(font_manager.findfont(FONT)):
        return FONT
    upright = (font for font in font_manager.fontManager.ttflist if font.style == "normal")
    for font in sorted(
        upright, key=lambda font: (font.weight != 400, "Sans" not in font.name, font.name)
    ):
        # "Last Resort" has a box for every letter.
        if not font.name.startswith("Last Resort") and ord(letter) in _letters(font.fname):
            return font.name
    return None


@contextmanager
def _no_font_warnings() -> Iterator[None]:
    """`Page.missing` has the letters that they would be about."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class Page(Figure):
    missing = ""  # letters that no installed font has

    def settle_text(self) -> None:
        """Call it last. `$` and `_` become only text, and each letter gets a font that has it."""
        missing = set[str]()
        for text in self.findobj(Text):
            text.set_parse_math(False)
            text.set_usetex(False)
            fonts = {x: _font_with(x) for x in text.get_text() if not x.isascii()}
            missing |= {letter for letter, font in fonts.items() if font is None}
            if others := sorted({font for font in fonts.values() if font and font != FONT}):
                text.set(fontfamily=[FONT, *others], fontweight="normal")
        self.missing = "".join(sorted(missing))

    def draw(self, renderer: Any) -> None:
        with _no_font_warnings():
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **kwargs: Any) -> Any:
        with _no_font_warnings():
            return super().get_tightbbox(*args, **kwargs)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with _no_font_warnings(), rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        """A notebook shows it without pyplot."""
        data = io.BytesIO()
        self.savefig(data, format="png", dpi=110)
        return data.getvalue()
