"""Two to four learners side by side, over one plot."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.job import Job
from rlplay.core.numbers import fit
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.experiments.compare import run_comparison
from rlplay.experiments.comparison import Comparison
from rlplay.experiments.milestones import usual_steps
from rlplay.experiments.race import MOST_RACERS, Race
from rlplay.lab.run import Run
from rlplay.lab.run_stats import REWARDED
from rlplay.lab.session import Session, recipe, spec
from rlplay.lab.views import label
from rlplay.tui import keys
from rlplay.tui.auto_pace import rising_speed
from rlplay.tui.canvas import Canvas, Line, Rect
from rlplay.tui.keys import Key
from rlplay.tui.pacer import AUTO, CPU_BUDGET, Pacer
from rlplay.tui.panels.bands import Series, letter, paint_bands, series_ink
from rlplay.tui.panels.bars import paint_clock, speed_words
from rlplay.tui.panels.curve import (
    TITLES,
    by_episode,
    measure_of,
    measures,
    optimal_average,
    smoothed,
)
from rlplay.tui.panels.world import paint_view
from rlplay.tui.pictures import picture_of
from rlplay.tui.pictures.geometry import Detail
from rlplay.tui.scene import Scene
from rlplay.tui.screens.paced import PacedScreen
from rlplay.tui.screens.pickers import RivalPicker
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.views import view_names
from rlplay.tui.worker import Worker

RACE_SPEED = 1000.0
SEEDS, LEAST_EPISODES, MOST_EPISODES = 100, 100, 10_000  # for the bands
RECENT_EPISODES = 50
LEAST_PLOT_HEIGHT = 8


class ManySeeds:
    """The same race over many seeds, run as a job. Its results are drawn as bands."""

    def __init__(self, race: Race, measure: str, host: CanvasApp) -> None:
        self.comparison: Comparison | None = None
        self.note = f"running {SEEDS} seeds…"
        episodes = min(MOST_EPISODES, max(LEAST_EPISODES, *(run.episodes for run in race.runs)))
        redraw = host.redraw_from_thread
        self.job = Job(partial(self._compare, race, measure, episodes, redraw), on_done=redraw)

    def _compare(
        self, race: Race, measure: str, episodes: int, redraw: Callable[[], object]
    ) -> None:
        def report(done: int, total: int) -> None:
            progress.report("Comparing", done / total)
            self.note = f"running {SEEDS} seeds: {done / total:.0%} (slow the first time)"
            redraw()

        flags: dict[str, Any] = race.flags
        try:
            self.comparison = run_comparison(
                race.level, race.agents, seeds=SEEDS, episodes=episodes, seed=race.seed, workers=1,
                measure=measure, progress=report, **flags,
            )  # fmt: skip
            self.note = f"bands: the mean of {SEEDS} seeds, with its 95% interval"
        except (InputError, OSError) as error:
            self.note = f"no bands: {error}".splitlines()[0]


class RaceScreen(PacedScreen):
    KEYS = (
        Key("space", "run", "", {"space": "toggle"}),
        Key(".", "step", "", {"full_stop": "step"}, 2),
        Key(",", "back", "", {"comma": "back"}, 3),
        Key("+-", "", "", {"plus,equals_sign": "speed(1)", "minus,underscore": "speed(-1)"}),
        Key("b", f"{SEEDS} seeds", "", {"b": "bands"}),
        Key("v", "view", "", {"v": "view(1)", "V": "view(-1)"}, 1),
        keys.NEXT_MEASURE._replace(rank=1),
        Key("a", "add", "", {"a": "add"}, 1),
        Key("R", "again", "", {"R": "new_seed"}, 2),
        Key("esc", "playground", "", {"escape": "dismiss"}),
        keys.QUIT,
    )
    UNKNOWN_KEY_NOTICE = "That key does nothing in a race."

    def __init__(self, host: CanvasApp, race: Race, speed: float | None = None) -> None:
        super().__init__()
        self._host = host
        self._chosen_view: str | None = None
        self.bands: ManySeeds | None = None
        if speed is None:
            speed = AUTO if race.level.world.natural_speed else RACE_SPEED
        self.pacer = Pacer(self, host.redraw, speed, auto=self)
        self._show_race(race)

    def _show_race(self, race: Race) -> None:
        self._pause_and_drop_bands()
        self.race = race
        self.scenes = [Scene(run, on_news=self._host.redraw_from_thread) for run in race.runs]
        self.worker = Worker(threaded=any(scene.worker.threaded for scene in self.scenes))
        self.worker.on_done = self._host.redraw_from_thread

    def _pause_and_drop_bands(self) -> None:
        self.pacer.pause()
        if self.bands:
            self.bands.job.cancel()
        self.bands = None

    def on_mount(self) -> None:
        self.pacer.start()

    def on_unmount(self) -> None:
        self._pause_and_drop_bands()

    def apply_view_settings(self, view_settings: ViewSettings, panels: Sequence[str]) -> None:
        self._chosen_view = view_settings.view or self._chosen_view
        self.scenes[0].taught = True

    @property
    def view(self) -> str:
        """Policies mean little until every learner has had a reward, so visits are shown first."""
        rewarded = all(
            run.run_state.stats.clock[REWARDED] or not run.steps for run in self.race.runs
        )
        return self._chosen_view or ("policy" if rewarded else "visits")

    @property
    def large(self) -> bool:
        return self.scenes[0].large

    @property
    def speed(self) -> float:
        run = self.race.runs[0]
        return max(run.world.natural_speed, rising_speed(self.race.steps, usual_steps(run)))

    def warm_up(self) -> None:
        for run in self.race.runs:
            run.warm_up()

    def advance(self, steps: int) -> bool:
        self.worker.do(partial(self._advance, steps))
        return True

    def _advance(self, steps: int) -> None:
        if not self.race.level.has_model:  # the plot then shows nothing that a monitor measures
            self.race.advance(steps)
            return
        while steps:
            chunk = min(scene.monitor.steps_to_next(steps) for scene in self.scenes)
            self.race.advance(chunk)
            steps -= chunk
            for scene in self.scenes:
                scene.monitor.update()

    @property
    def measure(self) -> str:
        return measure_of(self.scenes[0])

    def _live_curve(self, scene: Scene, run: Run) -> tuple[Ints, Floats]:
        if self.measure == "error":
            episodes, errors = scene.monitor.series("error", x="episode")
            return np.maximum(episodes, 1), errors
        return run.curve.episodes, smoothed(by_episode(run, self.measure))[0]

    def _learner_boxes(self, width: int, height: int) -> list[Rect]:
        """In one row or two, whichever shows more of the world."""
        count, scene = len(self.scenes), self.scenes[0]
        picture = picture_of(scene)

        def arrange(columns: int) -> list[Rect]:
            rows, box_width = math.ceil(count / columns), width // columns
            box_height = 2 + picture.height(scene, box_width - 2, height // rows - 2)
            places = (divmod(i, columns) for i in range(count))
            return [
                Rect(column * box_width, 1 + row * box_height, box_width, box_height)
                for row, column in places
            ]

        def detail(boxes: list[Rect]) -> int:
            shown = picture.detail(scene, boxes[0].width - 2, boxes[0].height - 2)
            # Three boxes in two rows leave a gap. Only arrows are worth that.
            return min(shown, Detail.ARROW) if count % 2 else shown

        return max(arrange(count), arrange(2), key=detail)

    def _paint_learner(self, canvas: Canvas, index: int) -> None:
        theme, run, scene = canvas.theme, self.race.runs[index], self.scenes[index]
        name = canvas.shorten(self.race.configs[index].label, canvas.caption_width - 2)
        ink = series_ink(theme, index)._replace(bold=True)
        what = "steps" if self.measure == "length" else "return"
        recent = (run.curve.lengths if what == "steps" else run.curve.returns)[-RECENT_EPISODES:]
        mean = fit(float(recent.mean()), 6, sign=what == "return") if len(recent) else "none yet"
        words = (
            f"episode {run.episodes + 1:,} · recent {what} ",
            f"recent {what} ",
            f"{what} ",
            "",
        )
        footers: list[Line] = [[(text, theme.dim), (mean, ink)] for text in words]
        canvas.frame(
            [(f"{letter(index)} {name}", ink)], canvas.first_fit(footers, canvas.caption_width)
        )
        names = view_names(scene)
        paint_view(canvas, scene, self.view if self.view in names else names[0], legend=False)

    def paint(self, canvas: Canvas) -> None:
        theme, race, measure = canvas.theme, self.race, self.measure
        bar = canvas.part(1, 0, canvas.width - 2, 1)
        room = paint_clock(bar, [("step", race.steps)], self.pacer.running)
        title = bar.shorten(race.level.title, room - 22)
        bar.write(
            0,
            0,
            [("race  ", theme.accent), title, (bar.shorten(f" · seed {race.seed}", 16), theme.dim)],
        )

        area = canvas.height - 3
        boxes = self._learner_boxes(canvas.width, min(area - LEAST_PLOT_HEIGHT, area * 3 // 5))
        for index, rect in enumerate(boxes):
            self._paint_learner(canvas.part(*rect), index)
        top = boxes[-1].y + boxes[-1].height
        box = canvas.part(0, top, canvas.width, 1 + area - top)
        note = box.shorten(self.bands.note if self.bands else "", box.caption_width)
        title = TITLES[measure][0] + ("" if measure == "error" else ", as a running mean")
        inner = box.frame([(title, theme.strong)], [(note, theme.dim)] if note else ()).inset(1)
        comparison = None
        if self.bands:
            self.bands.job.raise_if_failed()
            comparison = self.bands.comparison
        series = [
            Series(
                config.label,
                comparison.agents[i].band(measure) if comparison else None,
                self._live_curve(self.scenes[i], run),
            )
            for i, (config, run) in enumerate(zip(race.configs, race.runs, strict=True))
        ]
        if self.worker.fault:
            inner.lines(0, self.worker.fault, theme.bad)
        elif comparison or any(run.episodes for run in race.runs):
            paint_bands(inner, series, "episode", optimal_average(self.scenes[0].monitor, measure))
        else:
            inner.paragraph(0, [("Each finished episode adds a point here.", theme.dim)])

        bar = canvas.part(1, canvas.height - 2, canvas.width - 2, 1)
        bar.right(0, speed := speed_words(theme, self.pacer, "step"))
        showing = (
            "A line shows each learner's greedy route."
            if self.view == "policy" and self.race.level.has_model
            else f"Showing: {label(self.view)}"
        )
        showing = showing if self.view in view_names(self.scenes[0]) else ""
        notice = self.notice or self.scenes[0].true_values.problem.partition(":")[0]
        words = (notice, theme.accent) if notice else (showing, theme.dim)
        bar.part(0, 0, bar.width - bar.measure(speed) - 1, 1).paragraph(0, [words])

    def footer_keys(self) -> tuple[Key, ...]:
        return (
            self.KEYS[0]._replace(word="pause" if self.pacer.running else "run"),
            *self.KEYS[1:],
        )

    def action_step(self) -> None:
        self.pacer.pause()
        self.advance(1)

    def action_back(self) -> None:
        self.pacer.pause()
        self.worker.do(self.race.back)

    def action_view(self, step: int) -> None:
        names = [
            name
            for name in view_names(self.scenes[0])
            if all(name in view_names(s) for s in self.scenes)
        ]
        at = names.index(self.view) + step if self.view in names else 0
        self._chosen_view = names[at % len(names)]

    def action_measure(self) -> None:
        names = measures(self.scenes[0])
        self.scenes[0].measure = names[(names.index(self.measure) + 1) % len(names)]
        if self.bands and self.measure == "error":  # the first job did not measure it
            self.bands.job.cancel()
            self.bands = ManySeeds(self.race, self.measure, self._host)

    def action_bands(self) -> None:
        if CPU_BUDGET.limited:  # the budget cannot limit a job's thread
            self.notice = f"{SEEDS} seeds need more computing time than a guest has."
            return
        had_bands = self.bands is not None
        self._pause_and_drop_bands()  # so that the live curves stay within the bands
        self.bands = None if had_bands else ManySeeds(self.race, self.measure, self._host)

    def _start_race(self, agents: list[str], seed: int | None) -> None:
        def begin(race: Race) -> None:
            with suppress(InputError):
                for run in self.race.runs:
                    self._host.recent.keep(run)
            self._show_race(race)
            self.pacer.start()

        self._pause_and_drop_bands()
        new_race = partial(Race, self.race.level, agents, seed, **self.race.flags)
        self.run_with_progress("Lining up", new_race, begin)

    def action_new_seed(self) -> None:
        self._start_race(self.race.agents, None)

    def action_add(self) -> None:
        def chosen(rival: Session | None) -> None:
            if rival:
                self._start_race([*self.race.agents, recipe(rival).agent], self.race.seed)

        if len(self.scenes) == MOST_RACERS:
            self.notice = f"A race has room for {MOST_RACERS}."
        else:
            self.pacer.pause()
            self.app.push_screen(RivalPicker(self.race.runs[-1]), chosen)


def offer_race(run_screen: RunScreen, run: Run) -> None:
    """Ask for a rival, and race both from the start, with the options that this run has now."""
    app = run_screen.app

    def chosen(rival: Session | None) -> None:
        if rival:
            new_race = partial(Race, run.level, [spec(run), recipe(rival).agent], run.seed)
            run_screen.run_with_progress(
                "Lining up", new_race, lambda race: app.push_screen(RaceScreen(app, race))
            )

    app.push_screen(RivalPicker(run), chosen)
