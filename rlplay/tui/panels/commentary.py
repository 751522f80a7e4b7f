"""A challenge in words: what has just happened, and at the end the result."""

from collections.abc import Iterator

from rlplay.core.numbers import plural
from rlplay.core.world import OFFSETS
from rlplay.course.challenges.challenge import Challenge
from rlplay.course.challenges.game import ChallengeResult, ChallengeRun, Mistake
from rlplay.lab.run_stats import LAST_RETURN
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.scores import points, share, stars
from rlplay.tui.pictures.geometry import window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Theme

BEATEN = ("", "one learner of the three", "two learners of the three", "every learner")


def _reward(x: float, theme: Theme) -> Span:
    return points(x), (theme.good if x > 0 else theme.bad if x else theme.text)._replace(bold=True)


def _happened(scene: Scene, game: ChallengeRun, theme: Theme) -> Line:
    """Only what the player could observe, with no probability and no cause."""
    world, (t, _) = game.world, game.moves[-1]
    action, there = (world.symbol(t.s, t.a), theme.strong), world.name(t.s2)
    if scene.world.has_one_state:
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
        head, now = [("What you are told", theme.strong)], game.world.describe(game.s)
        canvas.frame(head, [now] if now else ()).inset(1).paragraph(0, challenge.told)
        return
    inner = canvas.frame([("What happened", theme.strong)]).inset(1)
    y = inner.paragraph(0, _happened(scene, game, theme))
    if last.ended and not scene.world.has_one_state:
        how = "is over" if last.step.done else "ran out of steps"
        earned = _reward(float(game.run_state.stats.sums[LAST_RETURN]), theme)
        left = plural(challenge.episodes - game.episodes, "episode")
        ending: Line = [(f"Episode {game.episodes} {how}", theme.accent), ", and earned ", earned]
        y = inner.paragraph(y, [*ending, f". Back to the start, with {left} to go."])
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
    often = f", {times} times," if times > 1 else ""
    price = points(cost, sign=False) if cost >= 0.05 else "under 0.1"
    return f"{what}{often} cost {price}; {world.symbol(s, better)} was better{late}"


def _record(game: ChallengeRun, outcome: ChallengeResult, theme: Theme) -> Span:
    best = outcome.before.skill
    if outcome.replay:
        return "You had seen this world, so it sets no record.", theme.dim
    if game.guessed:
        return "You tried only one arm: a guess earns one star at most.", theme.accent
    if best is None:
        return "", theme.dim
    if outcome.skill > best:
        return f"A personal best, up from {share(best)}!", theme.accent
    return f"Your best is {share(best)}.", theme.dim


def _headline(game: ChallengeRun, outcome: ChallengeResult) -> str:
    beaten = sum(outcome.earned > mean for mean in game.challenge.learners.values())
    if game.challenge.pointless:
        return "There is nothing to win here."
    if game.guessed and not outcome.mistakes:
        return "A lucky guess."
    if not beaten:
        return "The learners win this one."
    if not outcome.stars:
        return "No star yet, though the learners are lost here too."
    if outcome.stars == 1 and beaten == len(game.challenge.learners):
        return "You beat every learner, but here that is not hard."
    return f"You beat {BEATEN[beaten]}."


def _standing(challenge: Challenge, outcome: ChallengeResult, theme: Theme) -> list[Span]:
    floor = "standing still" if challenge.floor > challenge.random else "random play"
    words: list[Span] = [f"{challenge.level.cut_off} "] if challenge.level.cut_off else []
    if outcome.skill > 1e-9:
        far = (share(outcome.skill), theme.accent)
        words += ["Your choices came ", far, f" of the way from {floor} to the optimum. "]
    else:
        words.append(f"Your choices did no better than {floor}. ")
    if abs(outcome.luck) >= 0.05:
        luck = "Good luck added" if outcome.luck > 0 else "Bad luck took"
        words.append(f"{luck} {points(abs(outcome.luck), sign=False)}, which does not count. ")
    return words


def _cost_summary(mistakes: list[Mistake]) -> str:
    if not mistakes:
        return "Not one choice could have been bettered."
    first = sum(mistake.first_cost for mistake in mistakes)
    again = sum(mistake.cost for mistake in mistakes) - first
    repeats = f", and repeats {points(again, sign=False)}" if again > 1e-9 else ""
    listed = f" The costliest of {len(mistakes)}:" if len(mistakes) > 1 else ""
    return f"First tries of poorer choices cost {points(first, sign=False)}{repeats}.{listed}"


def paint_verdict(
    canvas: Canvas, scene: Scene, game: ChallengeRun, outcome: ChallengeResult, chosen: int
) -> None:
    """`chosen` is the mistake that the map points at."""
    theme, got, challenge = canvas.theme, outcome.stars, game.challenge
    head = [(stars(got) + " ", theme.accent), (_headline(game, outcome), theme.strong)]
    hint = [
        (f"the next star is at {points(bar)}: {share(challenge.skill(bar))} of the way", theme.dim)
        for bar in challenge.bars[got : got + 1]
        if bar >= outcome.earned
    ]
    inner = canvas.frame(head, hint, theme.accent._replace(bold=False)).inset(1)
    y = inner.paragraph(0, [*_standing(challenge, outcome, theme), _record(game, outcome, theme)])
    mistakes = outcome.mistakes
    y = inner.paragraph(y, [(_cost_summary(mistakes), theme.dim)])
    listed = window(len(mistakes), inner.height - y, chosen) if mistakes else ()
    for row, at in enumerate(listed, y):
        text = inner.shorten(_mistake(scene, mistakes[at]), inner.width - 2)
        inner.write(0, row, [("▶ " + text, theme.accent) if at == chosen else "  " + text])
