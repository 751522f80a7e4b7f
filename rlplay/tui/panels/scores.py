"""A challenge's totals: the player's so far, the class's, and at the end the learners'."""

from rlplay.core.numbers import fit
from rlplay.course.challenges.challenge import STAR_SHARES, Challenge, score
from rlplay.course.challenges.game import ChallengeResult, ChallengeRun
from rlplay.course.challenges.scoreboard import Scores
from rlplay.lab.run_stats import RETURN
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.theme import Ink

MOST_STARS = len(STAR_SHARES)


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


def paint_rivals(canvas: Canvas, game: ChallengeRun, outcome: ChallengeResult) -> None:
    theme, challenge = canvas.theme, game.challenge
    inner = canvas.panel("Scores", [("0 to 100, with luck removed", theme.dim)])
    others = {name: score(challenge.skill(total)) for name, total in challenge.learners.items()}
    rows: list[tuple[str, float, Ink]] = [
        ("You", score(outcome.skill), theme.accent),
        ("Perfect play", 0 if challenge.pointless else 100, theme.good),
        *((name, x, theme.text) for name, x in sorted(others.items(), key=lambda row: -row[1])),
        ("One move only" if challenge.floor > challenge.random else "Random play", 0, theme.dim),
    ]
    _paint_bars(inner, rows, signed=False)


def paint_class(canvas: Canvas, scores: Scores, challenge: str, episodes: int) -> None:
    """The leaders, and the player."""
    theme, standings = canvas.theme, scores.standings(challenge)
    done = sum(standing.score.stars is not None for standing in standings)
    note = [(f"{done} of {len(standings)} finished", theme.dim)] if standings else ()
    inner = canvas.panel("Class: total reward", note)
    if not standings:
        inner.paragraph(0, [("Scores appear here as people play.", theme.dim)])
        return
    places = list(range(len(standings)))[: max(1, inner.height)]
    for place, standing in enumerate(standings):
        if standing.player == scores.player and place not in places:
            places[-1] = place
    for y, place in enumerate(places):
        player, name, score = standings[place]
        ink = theme.accent if player == scores.player else theme.text
        how_far = f"{score.episodes}/{episodes}" if score.stars is None else stars(score.stars)
        total = f"{points(score.total):>7}"
        right = [(how_far, theme.dim if score.stars is None else ink), (total, ink)]
        name = inner.shorten(name, inner.width - inner.measure(right) - 4)
        inner.write(0, y, [(f"{place + 1:>2} ", theme.dim), (name, ink)])
        inner.right(y, right)
