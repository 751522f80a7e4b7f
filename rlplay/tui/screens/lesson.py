"""A lesson: a card of words over a bench, a race or a fit, which gets the keys it does not need."""

import time
from functools import partial

from textual import events

from rlplay.core.errors import InputError
from rlplay.course.lessons.lesson import Lesson, LessonProgress
from rlplay.course.lessons.player import LessonPlayer
from rlplay.experiments.race import Race
from rlplay.lab.fitting import Fit
from rlplay.tui import keys
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.keys import Key
from rlplay.tui.layout import LARGE
from rlplay.tui.lesson_keys import key_for
from rlplay.tui.pacer import USUAL_SPEED
from rlplay.tui.panels.card import GAP, Row, choice_rows, leaves, prose, wrap
from rlplay.tui.screens.canvas_screen import CanvasScreen
from rlplay.tui.screens.fitting import Fitting
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.race import RaceScreen
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp

WIDEST = 124  # longer lines are hard to read
RUN_SECONDS = 5  # what a stretch of steps takes to watch, unless the page gives a speed
CATCH_UP_SECONDS = 0.05  # before it goes on in the background
# These leave the run as it is.
LOOKING = ("view", "inspect", "zoom", "speed(", "reveal", "escape", "measure", "about")


class LessonScreen(CanvasScreen[bool]):
    """It answers whether the lesson was finished."""

    KEYS = (
        Key("enter", "next", "Go on; or do what the lesson asks for.", {"enter": "next"}),
        Key("a-e", "", "Make your prediction.", {}),
        Key("p", "previous", "Go back to the page before.", {"p,backspace": "previous"}, 1),
        Key("esc", "lessons", "Leave for the list. Your place is kept.", {"escape": "dismiss"}),
        keys.HELP,
        keys.QUIT,
    )
    stage: RunScreen | RaceScreen | Fitting

    def __init__(self, host: CanvasApp, lesson: Lesson) -> None:
        super().__init__()
        self._host, self.lesson = host, lesson
        self.studied = host.student.progress.recall(LessonProgress, lesson.name)
        self.lesson_player = LessonPlayer(
            lesson, self.studied.page if self.studied.page < len(lesson.pages) else 0
        )
        self._set_stage()
        self._begin_page()

    def _set_stage(self) -> None:
        subject = self.lesson_player.subject
        if isinstance(subject, Race):
            self.stage = RaceScreen(self._host, subject)
        elif isinstance(subject, Fit):
            self.stage = Fitting(self._host, subject)
        else:
            self.stage = RunScreen(self._host, subject, USUAL_SPEED)
        self.worker = self.stage.pacer.worker

    def _begin_page(self) -> None:
        self.guess, self.leaf, self._leaves = "", 0, 1
        self.stage.notice = ""
        self._hide_truth_if_asking()
        deadline = time.perf_counter() + CATCH_UP_SECONDS
        while self.lesson_player.backlog and time.perf_counter() < deadline and self.advance(100):
            pass
        self.stage.apply_view_settings(
            self.lesson_player.view_settings, self.lesson_player.page.panels
        )
        if self.lesson_player.backlog and not self.worker.fault:
            self.call_later(self.stage.pacer.start, at_top_speed=True, instead=self)

    def _hide_truth_if_asking(self) -> None:
        if isinstance(self.stage, RunScreen):
            self.stage.scene.asked = self.asking

    def _turn_to(self, at: int) -> None:
        self.stage.pacer.pause()
        before = self.lesson_player.subject
        try:
            self.lesson_player.turn_to(at)
        except InputError as error:
            self.stage.notice = f"Page {at + 1}: {error}"
            return
        if self.lesson_player.subject is not before:
            self.stage.on_unmount()
            self._set_stage()
        self._begin_page()
        self._remember(at)

    def _remember(self, page: int) -> None:
        self.studied.page = page
        self._host.student.progress.keep(self.lesson.name, self.studied)

    def on_unmount(self) -> None:
        self.stage.on_unmount()

    def warm_up(self) -> None:
        """A lesson's runs are over before the compiler would be."""

    def advance(self, steps: int) -> bool:
        more, view_settings = False, self.lesson_player.view_settings

        def work() -> None:
            nonlocal more
            more = self.lesson_player.advance(steps)

        self.worker.do(work)
        if self.worker.fault:  # a page that cannot be done must not hold up the rest
            self.lesson_player.abandon()
            self.stage.notice = f"This page cannot be done. {self.worker.fault}"
        if not more:
            self.stage.apply_view_settings(view_settings, self.lesson_player.page.panels)
            self.leaf = self.leaf if self.lesson_player.to_do else 0
        return more

    @property
    def asking(self) -> bool:
        return bool(self.lesson_player.page.ask and not self.guess)

    @property
    def more_to_read(self) -> bool:
        return self.leaf + 1 < self._leaves

    def _blocks(self, card: Canvas) -> list[list[Row]]:
        theme, page = card.theme, self.lesson_player.page

        def block(words: Line) -> list[Row]:
            return [[("", line)] for line in wrap(card, words)]

        say, ask = block(prose(page.say, theme)), block(prose(page.ask, theme, theme.strong))
        if self.asking:
            return [say, ask + choice_rows(card, page.lettered)]
        guess, answer = (
            prose(page.lettered.get(letter, ""), theme, theme.strong)
            for letter in (self.guess, page.answer)
        )
        if page.ask and self.lesson_player.to_do:
            return [ask + block(["You predict: ", *guess, ". Now see for yourself."])]
        if self.lesson_player.to_do or not (page.ask or page.do):
            return [say, block(prose(page.then, theme))] if page.then and not page.do else [say]
        verdict: Line = [("✓ As you predicted: ", theme.good._replace(bold=True)), *answer]
        if self.guess != page.answer:
            verdict = [
                ("✗ You said: ", theme.bad._replace(bold=True)),
                *guess,
                ". The answer: ",
                *answer,
            ]
        explanation = block(prose(page.then or page.say, theme))
        return [block(verdict) + explanation if page.ask else explanation]

    def _prompt(self) -> tuple[str, str]:
        """The key to press now, and what for."""
        lesson_player = self.lesson_player
        if self.more_to_read:
            return "enter", "to read on"
        if self.asking:
            *others, final = lesson_player.page.lettered
            return " or ".join([", ".join(others), final]), "to predict"
        if self.stage.pacer.running and (lesson_player.backlog or lesson_player.to_do):
            return "enter", "to hurry"
        if lesson_player.backlog or lesson_player.to_do:
            cue = key_for((lesson_player.backlog or lesson_player.to_do)[0], lesson_player.subject)
            more = len(lesson_player.to_do) - 1
            return cue.shown, f"{cue.purpose}, then {more} more" if more else cue.purpose
        last = lesson_player.at + 1 == len(self.lesson.pages)
        return "enter", f"{'to finish' if last else 'for the next page'}, or play on"

    def paint(self, canvas: Canvas) -> None:
        theme, tall = canvas.theme, 7 + (canvas.height >= LARGE[1])
        self.stage.paint(canvas.part(0, tall, canvas.width, canvas.height - tall))
        if self.lesson_player.to_do or self.asking:
            canvas.forget_clicks()
        box = canvas.part(0, 0, canvas.width, tall)
        place = f" · page {self.lesson_player.at + 1} of {len(self.lesson.pages)}"
        title = box.shorten(self.lesson.title, box.caption_width - len(place))
        card = box.frame(
            [(title, theme.strong), (place, theme.dim)], ink=theme.accent._replace(bold=False)
        )
        card = card.inset(max(1, (card.width - WIDEST) // 2))
        blocks = self._blocks(card)
        rows, parts = [row for block in blocks for row in block], leaves(blocks, card.height)
        self._leaves = len(parts)
        self.leaf = min(self.leaf, self._leaves - 1)
        shown = parts[self.leaf]
        for y, at in enumerate(shown, (card.height - len(shown)) // 2):
            x = 0
            for letter, line in rows[at]:
                if letter:
                    card.part(x, y, card.measure(line), 1).on_click(partial(self._clicked, letter))
                x = card.write(x, y, line) + len(GAP)
        key, purpose = self._prompt()
        purpose = box.shorten(purpose, box.caption_width - len(key) - 10)
        box.caption(tall - 1, ["Press ", (f" {key} ", theme.badge), f" {purpose}"])

    def footer_keys(self) -> tuple[Key, ...]:
        free = not (self.lesson_player.to_do or self.asking)
        lent = (key for key in self.stage.footer_keys() if self._lends(key, free))
        first = self.KEYS[0]
        if self.asking and not self.more_to_read:
            first = self.KEYS[1]._replace(
                shown=f"a-{max(self.lesson_player.page.lettered)}", word="predict"
            )
        return (first, *(key._replace(rank=key.rank + 2) for key in lent), *self.KEYS[1:])

    def _lends(self, key: Key, free: bool) -> bool:
        own = key.shown in (mine.shown for mine in self.KEYS)
        return not own and (free or all(a.startswith(LOOKING) for a in key.actions.values()))

    def _clicked(self, letter: str, x: int, y: int) -> None:
        self._predict(letter)

    def _predict(self, letter: str) -> None:
        self.guess, self.leaf = letter, 0
        self._hide_truth_if_asking()
        self.studied.predicted[self.lesson_player.at] = letter == self.lesson_player.page.answer

    def _do_next_action(self) -> None:
        pacer, lesson_action = (
            self.stage.pacer,
            (self.lesson_player.backlog or self.lesson_player.to_do)[0],
        )
        if self.lesson_player.backlog or pacer.running:
            pacer.start(at_top_speed=True, instead=self)
        elif lesson_action.takes_time(self.lesson_player.subject):
            usual = (
                max(USUAL_SPEED, lesson_action.amount // RUN_SECONDS)
                if lesson_action.verb == "steps"
                else 8
            )
            pacer.speed = self.lesson_player.page.speed or usual
            pacer.start(instead=self)
        else:
            self.advance(1)

    async def press(self, event: events.Key) -> None:
        stage, lesson_player = self.stage, self.lesson_player
        stage.pacer.give_way()
        stage.notice = ""
        action = keys.action_of(event.key, stage.KEYS) or ""
        is_inspecting = isinstance(stage, RunScreen) and stage.is_inspecting(
            lesson_player.view_settings
        )
        own = keys.action_of(event.key, (*self.KEYS, *self.app.KEYS))
        if own and not (action == "escape" and is_inspecting):
            await super().press(event)
            return
        lesson_actions = lesson_player.backlog or lesson_player.to_do
        if self.asking and event.key in lesson_player.page.lettered and not self.more_to_read:
            self._predict(event.key)
        elif lesson_actions and stage.pacer.running and action == "toggle":
            stage.pacer.pause()
        elif (
            lesson_actions
            and not self.asking
            and event.key in key_for(lesson_actions[0], lesson_player.subject).names
        ):
            self.action_next()
        elif action.startswith(LOOKING) or (action.startswith("arrow") and is_inspecting):
            await self.app.run_action(action, stage)
        elif lesson_actions or self.asking:
            stage.notice = "First press {} {}. Then you are free to play.".format(*self._prompt())
        elif action:
            lesson_player.was_changed = True
            await self.app.run_action(action, stage)
        else:
            stage.notice = keys.SEE_HELP

    def on_click(self, event: events.Click) -> None:
        self.lesson_player.was_changed |= not (self.lesson_player.to_do or self.asking)

    def action_next(self) -> None:
        if self.more_to_read:
            self.leaf += 1
        elif self.asking:
            self.stage.notice = "First press {} {}. A wrong guess costs nothing.".format(
                *self._prompt()
            )
        elif self.lesson_player.backlog or self.lesson_player.to_do:
            self._do_next_action()
        elif self.lesson_player.at + 1 < len(self.lesson.pages):
            self._turn_to(self.lesson_player.at + 1)
        else:
            self.studied.finished = True
            self._remember(0)
            self.dismiss(True)

    def action_previous(self) -> None:
        if self.leaf:
            self.leaf -= 1
        else:
            self._turn_to(max(0, self.lesson_player.at - 1))

    def action_help(self) -> None:
        self.stage.pacer.pause()
        lent = (key for key in self.stage.KEYS if self._lends(key, free=True))
        scene = self.stage.scene if isinstance(self.stage, RunScreen) else None
        self.app.push_screen(Help((*self.KEYS[:-2], *lent, *self.KEYS[-2:]), scene))
