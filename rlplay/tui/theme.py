"""Colours and characters, for each kind of terminal. Colour only repeats what is also written."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from rich.color import ColorSystem
from rich.style import Style

Colour = str | None  # as Rich names it; None is the terminal's own
Ramp = tuple[Colour, ...]
DEPTHS = {"true": ColorSystem.TRUECOLOR, "256": ColorSystem.EIGHT_BIT, "16": ColorSystem.STANDARD}
# How TERM begins. A font of Linux's own console may lack Braille, which plots are drawn in.
ASCII_TERMINALS = ("linux", "vt", "dumb")

_ASCII = str.maketrans(
    {
        **dict(zip("↑→↓←·─│╭╮╰╯┼┬█▀╌✗✓◀▶┃━−₁₂•★☆", "^>v<*-|++++++##-x+<>|=-12**.", strict=True)),
        **dict(zip("↖↗↘↙↔↕", ("NW", "NE", "SE", "SW", "*", "*"), strict=True)),
        **dict.fromkeys("▁▂▃▄▅▆▇▊▎╸╺", " "),
        **dict(zip("☻≈╱┊▲▼▒○├┤┴◆∩►◄", "@~/:^vCH+++%M><", strict=True)),
        "α": "alpha",
        "γ": "gamma",
        "ε": "eps",
        "λ": "lambda",
        "τ": "tau",
        "δ": "delta",
        "π": "pi",
        "θ": "theta",
        "∇": "grad ",
        "∝": "~",
        **{digit: str(k) for k, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
        **{digit: f"^{k}" for k, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
        "ⁿ": "^n",
        "κ": "kappa",
        "⁻": "'",
        "Σ": "sum",
        "√": "sqrt",
        "∞": "inf",
        "…": "...",
        "\u0302": "^",
        "±": "+-",
        "°": " deg",
        "ρ": "rho",
    }
)


class Ink(NamedTuple):
    fg: Colour = None
    bg: Colour = None  # None keeps what is underneath
    bold: bool = False
    reverse: bool = False

    @property
    def bolded(self) -> "Ink":
        return self._replace(bold=True)


@dataclass(frozen=True, kw_only=True, eq=False)
class Theme:
    depth: str  # a key of DEPTHS, or "none"
    ascii: bool
    light: bool
    paper: Colour
    text: Ink
    dim: Ink
    faint: Ink  # on a coloured cell
    behind: Ink  # for what matters least
    strong: Ink
    accent: Ink
    badge: Ink
    border: Ink
    good: Ink
    bad: Ink
    paints: dict[str, Colour]  # of terrain and sprites
    positive: Ramp
    negative: Ramp
    count: Ramp
    bonus: Ramp

    @property
    def flat(self) -> bool:
        """Too few colours to tell cells apart, so lines are drawn between them."""
        return self.depth in ("16", "none")

    @property
    def blocks(self) -> bool:
        """Whether half a character can have a colour of its own."""
        return not self.ascii and self.depth != "none"

    @property
    def widget_colours(self) -> dict[str, Colour]:
        """By their names in the style sheet."""
        inks = {"text-ink": self.text, "dim": self.dim, "strong": self.strong, "line": self.border}
        inks |= {"accent": self.accent, "good": self.good, "bad": self.bad}
        return {"paper": self.paper} | {name: ink.fg for name, ink in inks.items()}

    def spell(self, text: str) -> str:
        return _to_ascii(text) if self.ascii and not text.isascii() else text


@lru_cache(4096)
def _to_ascii(text: str) -> str:
    text = text.replace(") ← ", ") <- ").replace(" · ", " | ").translate(_ASCII)
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return "".join(letters).encode("ascii", "replace").decode()


@cache
def style(fg: Colour, bg: Colour, bold: bool, reverse: bool) -> Style:
    return Style(color=fg, bgcolor=bg, bold=bold or None, reverse=reverse or None)


def _gradient(end: str, start: str = "242831", steps: int = 20) -> Ramp:
    pairs = list(zip(bytes.fromhex(start), bytes.fromhex(end), strict=True))
    return tuple(
        "#" + bytes(round(a + (b - a) * i / steps) for a, b in pairs).hex()
        for i in range(steps + 1)
    )


def _numbered(*codes: int) -> Ramp:
    return tuple(f"color({code})" for code in codes)


# Each role in true colour, in 256 colours and in 16. Rounded true colours look dull.
_COLOURS = {
    "paper": ("#13151a", "color(233)", "black"),
    "text": ("#d9dde5", "color(253)", "white"),
    "dim": ("#8690a2", "color(245)", "white"),
    "faint": ("#c9d1dc", "color(252)", "white"),
    "behind": ("#5d6677", "color(242)", "bright_black"),
    "white": ("#ffffff", "color(231)", "bright_white"),
    "accent": ("#ffd75f", "color(221)", "bright_yellow"),
    "border": ("#414857", "color(239)", "bright_black"),
    "good": ("#5cc2f2", "color(81)", "bright_cyan"),
    "bad": ("#ff9a57", "color(215)", "bright_red"),
}
_PAINTS = {
    "wall": ("#545a68", "color(240)", "bright_black"),
    "fog": ("#1c2029", "color(234)", "black"),
    "goal": ("#17794a", "color(29)", "green"),
    "hole": ("#596578", "color(60)", "black"),
    "edge": ("#d1355f", "color(161)", "bright_magenta"),
    "cliff": ("#8f1d43", "color(89)", "black"),
    "shade": ("#47102a", "color(52)", "black"),
    "dark": ("#07080b", "color(16)", "black"),
    "label": ("#ffffff", "color(231)", "bright_white"),
    "mud": ("#46481c", "color(58)", "black"),
    "ripple": ("#c2c46a", "color(149)", "yellow"),
    "frost": ("#86b3c2", "color(110)", "black"),
    "ice": ("#b8f1f5", "color(159)", "bright_cyan"),
    "wind": ("#7fe0cf", "color(122)", "bright_cyan"),
    "player": ("#ffd75f", "color(221)", "bright_yellow"),
    "passenger": ("#f08ae6", "color(213)", "bright_magenta"),
    "flag": ("#6ef0a0", "color(84)", "bright_green"),
    "maze": ("#3560c0", "color(26)", "blue"),
    "dot": ("#ecd2ac", "color(223)", "white"),
    "ghost": ("#ff6b5e", "color(203)", "bright_red"),
    "scared": ("#6fd8ff", "color(81)", "bright_cyan"),
    # For a world's drawing. It has its own background, so these suit the light theme too.
    "sky": ("#1f2a3d", "color(17)", "black"),
    "night": ("#090b10", "color(16)", "black"),
    "ground": ("#4d4133", "color(238)", "bright_black"),
    "grass": ("#3a7049", "color(29)", "green"),
    "agent": ("#ffd75f", "color(221)", "bright_yellow"),
    "grey": ("#6d7483", "color(243)", "white"),
    "blue": ("#58b9f0", "color(75)", "bright_cyan"),
    "orange": ("#f9a03f", "color(215)", "yellow"),
    "red": ("#f2664f", "color(203)", "bright_red"),
    "green": ("#6ef0a0", "color(84)", "bright_green"),
    "dark blue": ("#4a9bca", "color(32)", "cyan"),
    "dark orange": ("#cf8836", "color(172)", "yellow"),
    "dark red": ("#c85643", "color(167)", "red"),
}
_TEXT_ROLES = ("text", "dim", "faint", "behind", "border", "good", "bad")
_RAMPS = {
    "positive": (_gradient("1683b5"), _numbered(235, 17, 24, 25, 31), ("black", "blue")),
    "negative": (_gradient("a85c14"), _numbered(235, 94, 130, 166), ("black", "red")),
    "count": (_gradient("8250c8"), _numbered(235, 53, 54, 55, 92, 98), ("black", "magenta")),
    "bonus": (_gradient("a07c10"), _numbered(235, 237, 58, 100, 136), ("black", "magenta")),
}
_LIGHT_COLOURS = {
    "paper": ("#fdfdfa", "color(231)", "bright_white"),
    "text": ("#1d2129", "color(234)", "black"),
    "dim": ("#434b5a", "color(240)", "black"),
    "faint": ("#2b313c", "color(236)", "black"),
    "behind": ("#7d8596", "color(244)", "bright_black"),
    "white": ("#000000", "color(16)", "black"),
    "accent": ("#6a1fd0", "color(56)", "magenta"),
    "border": ("#7d8596", "color(244)", "bright_black"),
    "good": ("#005f9e", "color(25)", "blue"),
    "bad": ("#b03a00", "color(124)", "red"),
}
_LIGHT_PAINTS = _PAINTS | {
    "wall": ("#69707e", "color(242)", "bright_black"),
    "fog": ("#cfd3db", "color(252)", "white"),
    "mud": ("#c3c583", "color(186)", "bright_yellow"),
    "ripple": ("#4c4e10", "color(58)", "black"),
    "frost": ("#c4f4f6", "color(159)", "bright_white"),
    "ice": ("#00697a", "color(30)", "blue"),
    "wind": ("#00695a", "color(29)", "blue"),
    "player": _LIGHT_COLOURS["accent"],
    "passenger": ("#e0308f", "color(162)", "red"),
    "flag": ("#22b865", "color(35)", "green"),
    "dot": ("#a06a1c", "color(130)", "black"),
    "ghost": ("#dc2f20", "color(160)", "red"),
    "scared": ("#0092c2", "color(31)", "cyan"),
}
_LIGHT_RAMPS = {
    "positive": (
        _gradient("62b8e8", "e2e5eb"),
        _numbered(255, 195, 153, 117, 75),
        ("white", "bright_cyan"),
    ),
    "negative": (
        _gradient("f59552", "e2e5eb"),
        _numbered(255, 223, 216, 209),
        ("white", "bright_red"),
    ),
    "count": (
        _gradient("b794ee", "e2e5eb"),
        _numbered(255, 189, 183, 141),
        ("white", "bright_magenta"),
    ),
    "bonus": (
        _gradient("e8c547", "e2e5eb"),
        _numbered(255, 230, 229, 221),
        ("white", "bright_yellow"),
    ),
}


@cache
def make_theme(depth: str = "true", ascii: bool = False, light: bool = False) -> Theme:
    colours: dict[str, Colour] = dict.fromkeys(_COLOURS | _PAINTS)
    ramps: dict[str, Ramp] = dict.fromkeys(_RAMPS, (None,))
    if depth in DEPTHS:
        index = list(DEPTHS).index(depth)
        roles = _LIGHT_COLOURS | _LIGHT_PAINTS if light else _COLOURS | _PAINTS
        colours = {role: forms[index] for role, forms in roles.items()}
        ramps = {role: forms[index] for role, forms in (_LIGHT_RAMPS if light else _RAMPS).items()}
    paper, accent = colours["paper"], colours["accent"]
    fields: dict[str, Any] = {role: Ink(colours[role]) for role in _TEXT_ROLES}
    fields |= {"paper": paper, "paints": {role: colours[role] for role in _PAINTS}} | ramps
    return Theme(
        depth=depth,
        ascii=ascii,
        light=light,
        strong=Ink(colours["white"], bold=True),
        accent=Ink(accent, bold=True),
        badge=Ink(paper, accent, bold=depth != "16", reverse=depth not in DEPTHS),
        **fields,
    )
