"""A challenge in words: what has just happened, and at the end the result."""

from collections.abc import Iterator

from rlplay.core.numbers import plural
from rlplay.core.world import OFFSETS
from rlplay.course.challenges.challenge import score
from rlplay.course.challenges.game import ChallengeResult, ChallengeRun, Mistake
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.scores import points, stars
from rlplay.tui.pictures.geometry import window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Theme


def _reward(x: float, theme: Theme) -> Span:
    return points(x), (theme.good if x > 0 else theme.bad if x else theme.text)._replace(bold=True)


def _happened(game: ChallengeRun, theme: Theme) -> Line:
    """Only what the player could observe, with no probability and no cause."""
    world, (t, _) = game.world, game.moves[-1]
    action, there = (world.symbol(t.s, t.a), theme.strong), world.name(t.s2)
    if world.has_one_state:
        return [action, " paid ", _reward(t.r, theme), "."]
    words, ink = f"led to {there}", theme.text
    board, direction = world.board(t.s), world.direction(t.s, t.a)
    if game.fell(t):
        words, ink = f"ended in a fall, and you are back in {there}", theme.accent
    elif t.s2 == t.s:
        words = "was taken" if t.done else f"left you in {there}"
    elif board and direction is not None:
        down, right = OFFSETS[direction]
        if world.cell(t.s2) != world.cell(t.s) + down * board.shape[1] + right:
            words, ink = f"took you to {there} instead", theme.accent
    return [
        (world.name(t.s) + " ", theme.strong),
        action,
        (f" {words}", ink),
        ": ",
        _reward(t.r, theme),
    ]


def last_move(game: ChallengeRun, theme: Theme) -> str:
    return "".join(x if isinstance(x, str) else x[0] for x in _happened(game, theme))


def _notes(game: ChallengeRun, s: int, theme: Theme) -> Iterator[Span]:
    world = game.world
    for a in range(len(world.actions(s))):
        if seen := game.outcomes_seen(s, a):
            yield f"  {world.symbol(s, a)} ", theme.strong
            yield ", ".join(
                world.name(s2) + (f" x{n}" if n > 1 else "") for s2, n in seen.most_common()
            )


def paint_commentary(canvas: Canvas, scene: Scene, game: ChallengeRun) -> None:
    theme, challenge, last = canvas.theme, game.challenge, game.last
    if last is None:
        head, now = [("Your task", theme.strong)], game.world.describe(game.s)
        canvas.frame(head, [now] if now else ()).inset(1).paragraph(0, challenge.told)
        return
    inner = canvas.frame([("What happened", theme.strong)]).inset(1)
    y = inner.paragraph(0, _happened(game, theme))
    if game.over:
        total = f"You have finished, with a total reward of {points(game.total)}."
        wait = " Places go by score, not luck. Scores and the world are shown when the round ends."
        inner.paragraph(y, [(total, theme.accent), "" if game.is_revealed else wait])
        return
    if last.ended and not scene.world.has_one_state:
        left = plural(challenge.episodes - game.episodes, "episode")
        y = inner.paragraph(y, [(f"You are back at the start, with {left} left.", theme.accent)])
    if described := game.world.describe(game.s):
        y = inner.paragraph(y, f"Now: {described}.")
    if not scene.world.has_one_state and (notes := list(_notes(game, scene.focus, theme))):
        y = inner.paragraph(
            y, [(f"From {game.world.name(scene.focus)} so far:", theme.dim), *notes]
        )
    if inner.height - y >= len(inner.wrap(challenge.told)):
        inner.paragraph(
            inner.height - len(inner.wrap(challenge.told)), [(challenge.told, theme.dim)]
        )


def _mistake(scene: Scene, mistake: Mistake) -> str:
    cost, _, times, s, a, better, steps_left = mistake
    world = scene.world
    what = world.symbol(s, a) if world.has_one_state else f"{world.name(s)} {world.symbol(s, a)}"
    late = f", with only {plural(steps_left, 'step')} left" if steps_left else ""
    often = f" ({times} times)" if times > 1 else ""
    lost = points(cost, sign=False) if cost >= 0.05 else "less than 0.1"
    return f"{what}{often} lost {lost}; {world.symbol(s, better)} was better{late}"


def _record(outcome: ChallengeResult, theme: Theme) -> Span:
    best = outcome.before.skill if outcome.before else None
    if outcome.replay:
        return "You had seen this world, so it sets no record.", theme.dim
    if best is None:
        return "", theme.dim
    if score(outcome.skill) > score(best):
        return f"A new best score! It was {score(best)}.", theme.accent
    return f"Your best score is {score(best)}.", theme.dim


def _explanation(game: ChallengeRun, outcome: ChallengeResult) -> str:
    challenge = game.challenge
    if challenge.pointless:
        return f"{challenge.level.cut_off or ''} There is nothing to win here. ".lstrip()
    if game.guessed:
        return "You always chose the same action. That is a guess, so it scores 0. "
    scores = [score(challenge.skill(total)) for total in challenge.learners.values()]
    beaten = sum(score(outcome.skill) > x for x in scores)
    words = f"You beat {beaten} of the {len(scores)} learners. "
    words += f"Your total reward was {points(outcome.total)}. "
    if abs(outcome.luck) >= 0.05:
        luck = "Good luck added" if outcome.luck > 0 else "Bad luck took away"
        words += f"{luck} {points(abs(outcome.luck), sign=False)}, but luck is not in the score. "
    return words


def paint_verdict(
    canvas: Canvas, scene: Scene, game: ChallengeRun, outcome: ChallengeResult, chosen: int
) -> None:
    """`chosen` is the mistake that the map points at."""
    theme, got, challenge = canvas.theme, outcome.stars, game.challenge
    head = [(f"{stars(got)} Your score: {score(outcome.skill)} of 100", theme.accent)]
    needed = [] if challenge.pointless else challenge.star_scores[got : got + 1]
    hint = [(f"the next star needs a score of {x}", theme.dim) for x in needed]
    inner = canvas.frame(head, hint, theme.accent._replace(bold=False)).inset(1)
    y = inner.paragraph(0, [_explanation(game, outcome), _record(outcome, theme)])
    mistakes = outcome.mistakes
    lead = "The choices that lost the most reward:" if mistakes else "No choice lost any reward."
    y = inner.paragraph(y, [(lead, theme.dim)])
    listed = window(len(mistakes), inner.height - y, chosen) if mistakes else ()
    for row, at in enumerate(listed, y):
        text = inner.shorten(_mistake(scene, mistakes[at]), inner.width - 2)
        inner.write(0, row, [("▶ " + text, theme.accent) if at == chosen else "  " + text])
