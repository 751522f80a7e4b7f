"""A challenge's totals: the player's so far, the class's, and at the end the learners'."""

from rlplay.core.numbers import fit
from rlplay.course.challenges.challenge import STAR_SHARES, Challenge, score
from rlplay.course.challenges.contest import Contest
from rlplay.course.challenges.game import ChallengeResult, ChallengeRun
from rlplay.lab.run_stats import RETURN
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.theme import Ink

MOST_STARS = len(STAR_SHARES)
COLUMN_WIDTH, COLUMN_GAP = 34, 3  # the least for a column of the scoreboard
WIDEST_COLUMN = 56


def stars(count: int) -> str:
    return "★" * count + "☆" * (MOST_STARS - count)


def points(x: float, sign: bool = True) -> str:
    return fit(x, 6, 0 if abs(x - round(x)) < 1e-9 else 1, sign)


def star_scores(challenge: Challenge) -> str:
    return "The stars need scores of {}, {} and {}.".format(*challenge.star_scores)


def _paint_bars(canvas: Canvas, rows: list[tuple[str, float, Ink]], signed: bool) -> None:
    """A name, a bar and a number on each row."""
    theme, numbers = canvas.theme, [x for _, x, _ in rows]
    whole = all(x == round(x) for x in numbers)
    labels = [fit(x, 7, 0 if whole else 1, sign=signed) for x in numbers]
    left = max(canvas.measure(name) for name, _, _ in rows) + 1
    room = canvas.width - left - max(map(len, labels)) - 1
    ends = [*numbers, 0.0]
    low, high = min(ends), max(ends)

    def column(x: float) -> int:
        return round((x - low) / ((high - low) or 1) * (room - 1))

    spacing = 2 if 2 * len(rows) <= canvas.height + 1 and not signed else 1
    for at, (name, x, ink) in enumerate(rows):
        first, last = sorted((column(0), column(x)))
        colour = (theme.good if x >= 0 else theme.bad) if signed else ink
        canvas.write(0, at * spacing, [(name, ink)])
        canvas.write(left + first, at * spacing, [("━" * (last - first + 1), colour)])
        canvas.right(at * spacing, [(labels[at], ink)])


def paint_own_totals(canvas: Canvas, game: ChallengeRun, unit: str) -> None:
    theme, returns = canvas.theme, game.curve.returns.tolist()
    total: Line = [("total ", theme.dim), (points(game.total), theme.accent)]
    inner = canvas.panel(f"Your {unit}s", total)
    rows = [(str(number), x, theme.text) for number, x in enumerate(returns, 1)]
    if unit == "pull":
        pulls = [(game.world.symbol(0, step.a), step.r) for step, _ in game.moves]
        rows = [(inner.shorten(arm, 8), r, theme.text) for arm, r in pulls]
    if game.steps_left < game.challenge.max_steps:
        rows.append(("now", float(game.run_state.stats.sums[RETURN]), theme.accent))
    if rows:
        _paint_bars(inner, rows[-inner.height :], signed=True)
    else:
        words = f"The reward of each {unit} appears here. Every {unit} counts."
        inner.paragraph(0, [(words, theme.dim)])


def paint_rivals(canvas: Canvas, game: ChallengeRun, outcome: ChallengeResult | None) -> None:
    theme, challenge = canvas.theme, game.challenge
    inner = canvas.panel("Scores", [("0 to 100, with luck removed", theme.dim)])
    others = {name: score(challenge.skill(total)) for name, total in challenge.learners.items()}
    rows: list[tuple[str, float, Ink]] = [
        *([("You", score(outcome.skill), theme.accent)] if outcome else []),
        ("Perfect play", 0 if challenge.pointless else 100, theme.good),
        *((name, x, theme.text) for name, x in sorted(others.items(), key=lambda row: -row[1])),
        ("One move only" if challenge.floor > challenge.random else "Random play", 0, theme.dim),
    ]
    _paint_bars(inner, rows, signed=False)


def paint_class(canvas: Canvas, contest: Contest) -> None:
    """The leaders, and the player. A score tells of the world, so it waits for the round's end."""
    theme, ranking, me = canvas.theme, contest.ranking, contest.scores.player
    done = sum(place is not None for place, _ in ranking)
    count = f"{done} of {len(ranking)} finished"
    notes = [f"{count} · places go by score, which has no luck in it", count]
    note = canvas.first_fit(([(x, theme.dim)] for x in notes), canvas.caption_width)
    title = "Class: score" if contest.is_over else "Class: total reward"
    inner = canvas.panel(title, note if ranking else ())
    if not ranking:
        words = "Nobody played." if contest.is_over else "Names appear here as people play."
        inner.paragraph(0, [(words, theme.dim)])
        return
    rows = max(1, inner.height)
    fitting = (inner.width + COLUMN_GAP) // (COLUMN_WIDTH + COLUMN_GAP)
    columns = max(1, min(fitting, -(-len(ranking) // rows)))
    width = min(WIDEST_COLUMN, (inner.width + COLUMN_GAP) // columns - COLUMN_GAP)
    shown, hidden = ranking[: rows * columns], ranking[rows * columns :]
    shown[-1] = next((x for x in hidden if x[1].player == me), shown[-1])
    digits = len(str(len(ranking)))
    for at, (place, (player, name, entry)) in enumerate(shown):
        row = inner.part(at // rows * (width + COLUMN_GAP), at % rows, width, 1)
        ink = theme.accent if player == me else theme.text
        how_far = "" if place else f"{entry.episodes}/{contest.offer.episodes}"
        right = [(how_far, theme.dim), (f" {points(entry.total):>5}", ink)]
        if contest.is_over:
            right = [(f"{stars(entry.stars or 0)} {entry.score:>3}", ink)] if place else right[:1]
        name = row.shorten(name, width - row.measure(right) - digits - 2)
        row.write(0, 0, [(f"{place or '':>{digits}} ", theme.dim), (name, ink)])
        row.right(0, right)
