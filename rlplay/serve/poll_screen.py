"""The answers of a class as bars, and then the right one."""

from typing import Any

from rlplay.core.numbers import plural
from rlplay.serve.polls import Poll
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.screens.base import CanvasScreen

POLL_KEY = "exclamation_mark"
MOST_BARS, WIDEST = 6, 100
OTHERS = "other answers"


class PollScreen(CanvasScreen[Any]):
    KEYS = (
        Key("!", "show the answer", "", {POLL_KEY: "reveal"}),
        Key("enter", "go on with the class's answer", "", {"enter": "go_on"}),
        Key("esc", "back", "", {"escape": "dismiss"}),
        QUIT,
    )

    def __init__(self, poll: Poll) -> None:
        super().__init__()
        self.poll, self._is_revealed = poll, False

    def _bars(self) -> dict[str, int]:
        question, counts = self.poll.question, self.poll.counts
        if question.choices:
            return {answer: counts[answer] for answer in question.choices.values()}
        bars = dict(counts.most_common(MOST_BARS - 2))
        if self._is_revealed and question.solution:
            bars[question.solution] = counts[question.solution]
        rest = counts.total() - sum(bars.values())
        return bars | {OTHERS: rest} if rest else bars

    def paint(self, canvas: Canvas) -> None:
        theme, question, total = canvas.theme, self.poll.question, len(self.poll.answers)
        box = canvas.part(0, 0, canvas.width, canvas.height - 1)
        inner = box.panel(f"Poll {self.poll.number}: {plural(total, 'answer')}", ink=theme.accent)
        inner = inner.inset(max(1, (inner.width - WIDEST) // 2))
        bars, asked = self._bars(), len(inner.wrap(question.text))
        gap = 3 if inner.height >= asked + 3 * len(bars) else 2
        y = max(0, (inner.height - asked - gap * len(bars)) // 2)
        y = inner.paragraph(y, [(question.text, theme.strong)]) + 1
        for answer, count in bars.items():
            ink, mark = theme.text, ""
            if self._is_revealed:
                ink, mark = (theme.good, "✓ ") if answer == question.solution else (theme.dim, "")
            share = count / max(1, total)
            bar = ("#" if theme.ascii else "█") * round(share * (inner.width - 13))
            inner.write(0, y, [(inner.shorten(mark + answer, inner.width), ink.bolded)])
            bar_ink = ink if self._is_revealed else theme.accent
            inner.write(0, y + 1, [(bar or "│", bar_ink), (f" {count} · {share:.0%}", ink)])
            y += gap
        if not bars:
            inner.write(0, y, [("Nobody has answered.", theme.dim)])

    def footer_keys(self) -> tuple[Key, ...]:
        return self.KEYS[self._is_revealed :]

    def action_reveal(self) -> None:
        if self._is_revealed:
            self.action_go_on()
        self._is_revealed = True

    def action_go_on(self) -> None:
        self.dismiss()
        self.poll.question.go_on(self.poll.winner)
