"""A lesson: a card of text above a run, a race or a fit, which gets all the other keys."""

import time

from textual import events

from rlplay.core.errors import InputError
from rlplay.course.lessons.actions import LessonAction
from rlplay.course.lessons.lesson import Lesson, LessonProgress
from rlplay.course.lessons.player import LessonPlayer
from rlplay.experiments.race import Race
from rlplay.lab.fitting import Fit
from rlplay.lab.session import Session
from rlplay.tui import keys
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.class_question import ClassQuestion
from rlplay.tui.keys import Key
from rlplay.tui.layout import LARGE, LEAST
from rlplay.tui.lesson_keys import key_for
from rlplay.tui.pacer import USUAL_SPEED
from rlplay.tui.panels.card import GAP, Row, choice_rows, plain, split_into_cards, styled, wrap
from rlplay.tui.screens.base import CanvasScreen
from rlplay.tui.screens.fitting import Fitting
from rlplay.tui.screens.help import Help
from rlplay.tui.screens.race import RaceScreen
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import Ink

WIDEST = 124  # longer lines are hard to read
RUN_SECONDS = 5  # how long a page's steps take, unless the page gives a speed
CATCH_UP_SECONDS = 0.05  # before it goes on in the background
LATE_ENTER_SECONDS = 1.0  # an enter this soon after a run ends was meant to make it faster
# These actions do not change the run.
VIEW_ACTIONS = ("view", "inspect", "zoom", "speed(", "reveal", "escape", "measure", "about")


class LessonScreen(CanvasScreen[bool]):
    """Its result is whether the lesson was finished."""

    KEYS = (
        Key("enter", "next", "Continue, or do what the lesson asks for.", {"enter": "next"}),
        Key("a-e", "", "Make your prediction.", {}),
        Key("p", "previous", "Go back to the page before.", {"p,backspace": "previous"}, 1),
        Key("esc", "lessons", "Go back to the list. Your page is saved.", {"escape": "dismiss"}),
        keys.HELP,
        keys.QUIT,
    )
    stage: RunScreen | RaceScreen | Fitting

    def __init__(self, host: CanvasApp, lesson: Lesson) -> None:
        super().__init__()
        self._host, self.lesson = host, lesson
        self.record = host.student.progress.recall(LessonProgress, lesson.name)
        page = self.record.page if self.record.page < len(lesson.pages) else 0
        self.player = LessonPlayer(lesson, page)
        self._set_stage()
        self._begin_page()

    def _set_stage(self) -> None:
        subject = self.player.subject
        if isinstance(subject, Race):
            self.stage = RaceScreen(self._host, subject)
        elif isinstance(subject, Fit):
            self.stage = Fitting(self._host, subject)
        else:
            self.stage = RunScreen(self._host, subject, USUAL_SPEED)
        self.worker = self.stage.pacer.worker

    def _begin_page(self) -> None:
        self.prediction, self.card_index, self._card_count = "", 0, 1
        self._ignore_enter_until = 0.0
        self.stage.notice = ""
        self._hide_truth_if_asking()
        deadline = time.perf_counter() + CATCH_UP_SECONDS
        while self.player.backlog and time.perf_counter() < deadline and self.advance(100):
            pass
        self.stage.apply_view_settings(self.player.view_settings, self.player.page.panels)
        if self.player.backlog and not self.worker.fault:
            self.call_later(self.stage.pacer.start, at_top_speed=True, instead=self)

    def _hide_truth_if_asking(self) -> None:
        if isinstance(self.stage, RunScreen):
            self.stage.scene.asked = self.asking

    def _turn_to(self, at: int) -> None:
        self.stage.pacer.pause()
        before = self.player.subject
        try:
            self.player.turn_to(at)
        except InputError as error:
            self.stage.notice = f"Page {at + 1}: {error}"
            return
        if self.player.subject is not before:
            self.stage.on_unmount()
            self._set_stage()
        self._begin_page()
        self._remember(at)

    def _remember(self, page: int) -> None:
        self.record.page = page
        self._host.student.progress.keep(self.lesson.name, self.record)

    def on_unmount(self) -> None:
        self.stage.on_unmount()

    def warm_up(self) -> None:
        """A lesson's runs take less time than compiling would."""

    def advance(self, steps: int) -> bool:
        more, view_settings = False, self.player.view_settings
        is_watched = self.stage.pacer.running and not self.player.backlog

        def work() -> None:
            nonlocal more
            more = self.player.advance(steps)

        self.worker.do(work)
        if self.worker.fault:  # the student must still be able to go on
            self.player.abandon()
            self.stage.notice = f"This page cannot be done. {self.worker.fault}"
        if not more:
            self.stage.apply_view_settings(view_settings, self.player.page.panels)
            self.card_index = self.card_index if self.player.to_do else 0
            if is_watched and not self.player.to_do:
                self._ignore_enter_until = time.monotonic() + LATE_ENTER_SECONDS
        return more

    @property
    def asking(self) -> bool:
        return bool(self.player.page.ask and not self.prediction)

    @property
    def _is_free(self) -> bool:
        """Whether the student may change the run."""
        return not (self.player.to_do or self.asking)

    @property
    def _next_action(self) -> LessonAction | None:
        return next(iter(self.player.backlog or self.player.to_do), None)

    @property
    def more_to_read(self) -> bool:
        return self.card_index + 1 < self._card_count

    def _blocks(self, card: Canvas) -> list[list[Row]]:
        theme, page = card.theme, self.player.page

        def block(words: Line) -> list[Row]:
            return [[("", line)] for line in wrap(card, words)]

        say, ask = block(styled(page.say, theme)), block(styled(page.ask, theme, theme.strong))
        if self.asking:
            return [say, ask + choice_rows(card, page.lettered)]
        prediction = styled(page.lettered.get(self.prediction, ""), theme, theme.strong)
        answer = styled(page.lettered.get(page.answer, ""), theme, theme.strong)
        if page.ask and self.player.to_do:
            return [ask + block(["You predict: ", *prediction, ". Now try it."])]
        if self.player.to_do or not (page.ask or page.do):
            return [say, block(styled(page.then, theme))] if page.then and not page.do else [say]
        verdict: Line = [("✓ As you predicted: ", theme.good.bolded), *answer]
        if self.prediction != page.answer:
            verdict = [("✗ You said: ", theme.bad.bolded), *prediction, ". The answer: ", *answer]
        explanation = block(styled(page.then or page.say, theme))
        return [block(verdict) + explanation if page.ask else explanation]

    def _prompt(self) -> tuple[str, str]:
        """The key to press now, and what for."""
        player = self.player
        if self.more_to_read:
            return "enter", "to read more"
        if self.asking:
            *others, final = player.page.lettered
            return " or ".join([", ".join(others), final]), "to predict"
        if action := self._next_action:
            if self.stage.pacer.running:
                return "enter", "to run faster"
            key = key_for(action, player.subject)
            more = len(player.to_do) - 1
            return key.shown, f"{key.purpose}, then {more} more" if more else key.purpose
        last = player.at + 1 == len(self.lesson.pages)
        return "enter", f"{'to finish' if last else 'for the next page'}, or keep playing"

    def paint(self, canvas: Canvas) -> None:
        # Everyone in a class must get the same words on each card, whatever their size.
        widest, same_for_all = WIDEST, self._host.IS_FOLLOWED
        if same_for_all:
            widest = LEAST[0] - 4
        theme, height = canvas.theme, 7 + (canvas.height >= LARGE[1] and not same_for_all)
        self.stage.paint(canvas.part(0, height, canvas.width, canvas.height - height))
        if not self._is_free:
            canvas.forget_clicks()
        box = canvas.part(0, 0, canvas.width, height)
        place = f" · page {self.player.at + 1} of {len(self.lesson.pages)}"
        title = box.shorten(self.lesson.title, box.caption_width - len(place))
        border = Ink(theme.accent.fg)
        card = box.frame([(title, theme.strong), (place, theme.dim)], ink=border)
        width = min(widest, card.width - 2)
        card = card.part((card.width - width) // 2, 0, width, card.height)
        blocks = self._blocks(card)
        rows = [row for block in blocks for row in block]
        parts = split_into_cards(blocks, card.height)
        self._card_count = len(parts)
        self.card_index = min(self.card_index, self._card_count - 1)
        shown = parts[self.card_index]
        for y, at in enumerate(shown, (card.height - len(shown)) // 2):
            x = 0
            for letter, line in rows[at]:
                if letter:
                    card.part(x, y, card.measure(line), 1).button(self._predict, letter)
                x = card.write(x, y, line) + len(GAP)
        key, purpose = self._prompt()
        purpose = box.shorten(purpose, box.caption_width - len(key) - 10)
        box.caption(height - 1, ["Press ", (f" {key} ", theme.badge), f" {purpose}"])

    def footer_keys(self) -> tuple[Key, ...]:
        passed_on = (key for key in self.stage.footer_keys() if self._passes_on(key, self._is_free))
        first = self.KEYS[0]
        if self.asking and not self.more_to_read:
            last_letter = max(self.player.page.lettered)
            first = self.KEYS[1]._replace(shown=f"a-{last_letter}", word="predict")
        return (first, *(key._replace(rank=key.rank + 2) for key in passed_on), *self.KEYS[1:])

    def _passes_on(self, key: Key, free: bool) -> bool:
        own = key.shown in (mine.shown for mine in self.KEYS)
        return not own and (free or all(a.startswith(VIEW_ACTIONS) for a in key.actions.values()))

    def class_question(self) -> ClassQuestion | None:
        page = self.player.page
        if not self.asking:
            return None
        choices = {letter: f"{letter}: {plain(x)}" for letter, x in page.lettered.items()}
        return ClassQuestion(
            (self.lesson.name, self.player.at),
            plain(page.ask),
            choices,
            lambda answer: self._predict(answer[0]) if answer else None,
            choices[page.answer],
            is_shown=not self.more_to_read,
        )

    def session_to_copy(self) -> Session | None:
        return self.stage.session_to_copy()

    def _predict(self, letter: str) -> None:
        self.prediction, self.card_index = letter, 0
        self._hide_truth_if_asking()
        self.record.predicted[self.player.at] = letter == self.player.page.answer

    def _do(self, action: LessonAction) -> None:
        pacer = self.stage.pacer
        if self.player.backlog or pacer.running:
            pacer.start(at_top_speed=True, instead=self)
        elif action.takes_time(self.player.subject):
            usual = max(USUAL_SPEED, action.amount // RUN_SECONDS) if action.verb == "steps" else 8
            pacer.speed = self.player.page.speed or usual
            pacer.start(instead=self)
        else:
            self.advance(1)

    async def press(self, event: events.Key) -> None:
        stage, player = self.stage, self.player
        stage.notice = ""
        action = keys.action_of(event.key, stage.KEYS) or ""
        inspecting = isinstance(stage, RunScreen) and stage.is_inspecting(player.view_settings)
        own = keys.action_of(event.key, (*self.KEYS, *self.app.KEYS))
        if own and not (action == "escape" and inspecting):
            await super().press(event)
            return
        pending = self._next_action
        if self.asking and event.key in player.page.lettered and not self.more_to_read:
            self._predict(event.key)
        elif pending and stage.pacer.running and action == "toggle":
            stage.pacer.pause()
        elif pending and not self.asking and event.key in key_for(pending, player.subject).names:
            self.action_next()
        elif action.startswith(VIEW_ACTIONS) or (action.startswith("arrow") and inspecting):
            await self.app.run_action(action, stage)
        elif pending or self.asking:
            self._remind("Then you can play freely.")
        elif action:
            player.was_changed = True
            await self.app.run_action(action, stage)
        else:
            stage.notice = keys.SEE_HELP

    def _remind(self, then: str) -> None:
        key, purpose = self._prompt()
        self.stage.notice = f"First press {key} {purpose}. {then}"

    def on_click(self, event: events.Click) -> None:
        self.player.was_changed |= self._is_free

    def action_next(self) -> None:
        if time.monotonic() < self._ignore_enter_until:
            return
        if self.more_to_read:
            self.card_index += 1
        elif self.asking:
            self._remind("It is fine to be wrong.")
        elif action := self._next_action:
            self._do(action)
        elif self.player.at + 1 < len(self.lesson.pages):
            self._turn_to(self.player.at + 1)
        else:
            self.record.finished = True
            self._remember(0)
            self.dismiss(True)

    def action_previous(self) -> None:
        if self.card_index:
            self.card_index -= 1
        else:
            self._turn_to(max(0, self.player.at - 1))

    def action_help(self) -> None:
        self.stage.pacer.pause()
        passed_on = (key for key in self.stage.KEYS if self._passes_on(key, free=True))
        scene = self.stage.scene if isinstance(self.stage, RunScreen) else None
        self.app.push_screen(Help((*self.KEYS[:-2], *passed_on, *self.KEYS[-2:]), scene))
