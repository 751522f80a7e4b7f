"""In place of the last step, while a person plays a world that moves: the score and the keys."""

from rlplay.lab.run import Run
from rlplay.lab.run_stats import RETURN
from rlplay.lab.trial import Game
from rlplay.tui import hints
from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.panels.scores import points
from rlplay.tui.panels.titles import title
from rlplay.tui.scene import Scene


def paint_game(canvas: Canvas, scene: Scene, game: Game[Run]) -> None:
    theme = canvas.theme
    note = [("It does not teach the learner", theme.dim)]
    inner = canvas.frame(title(canvas, "Your game"), note, theme.accent).inset(1)
    total = float((scene.ended or game).run_state.stats.sums[RETURN])
    score: list[Span] = [("Score ", theme.dim), (points(total), theme.strong)]
    if scene.your_best is not None:
        score += [("   your best ", theme.dim), points(scene.your_best)]
    y = inner.paragraph(0, score)
    inner.paragraph(y, hints.game_keys(scene.acting))
