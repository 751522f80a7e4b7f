"""Two to four learners side by side, over one plot."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.numbers import fit
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.experiments.compare import run_comparison
from rlplay.experiments.comparison import Comparison
from rlplay.experiments.milestones import usual_steps
from rlplay.experiments.race import MOST_RACERS, Race
from rlplay.lab.run import Run
from rlplay.lab.run_stats import REWARDED
from rlplay.lab.session import Session, recipe, spec
from rlplay.tui import keys
from rlplay.tui.auto_pace import rising_speed
from rlplay.tui.canvas import Canvas, Line, Rect
from rlplay.tui.keys import Key
from rlplay.tui.pacer import CPU_BUDGET, Pacer
from rlplay.tui.panels.bands import Series, letter, paint_bands, series_ink
from rlplay.tui.panels.bars import paint_clock, speed_words
from rlplay.tui.panels.curve import TITLES, measure_of, measures, optimal_average, smoothed
from rlplay.tui.panels.world import paint_view
from rlplay.tui.pictures import picture_of
from rlplay.tui.pictures.geometry import Detail
from rlplay.tui.scene import Scene
from rlplay.tui.screens.live import PacedScreen
from rlplay.tui.screens.pickers import RivalPicker
from rlplay.tui.screens.run import RunScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.views import label, view_names
from rlplay.tui.worker import Worker

RACE_SPEED = 1000.0
SEEDS, LEAST_EPISODES, MOST_EPISODES, RECENT = 100, 100, 10_000, 50
LEAST_PLOT_HEIGHT = 8


class ManySeeds:
    """The same race over many seeds, run in the background."""

    def __init__(self, race: Race, measure: str, host: CanvasApp) -> None:
        self.measure = measure
        self.found: Comparison | None = None
        self.note = f"running {SEEDS} seeds…"
        self.cancel = threading.Event()
        episodes = min(MOST_EPISODES, max(LEAST_EPISODES, *(run.episodes for run in race.runs)))
        threading.Thread(target=self._work, args=(race, episodes, host), daemon=True).start()

    def _work(self, race: Race, episodes: int, host: CanvasApp) -> None:
        def progress(done: int, total: int) -> None:
            self.note = f"running {SEEDS} seeds: {done / total:.0%} (slow the first time)"
            host.redraw_from_thread()

        flags: dict[str, Any] = race.flags
        try:
            self.found = run_comparison(
                race.level, race.agents, seeds=SEEDS, episodes=episodes, seed=race.seed, workers=1,
                measure=self.measure, progress=progress, cancel=self.cancel, **flags,
            )  # fmt: skip
            self.note = f"bands: the mean of {SEEDS} seeds, with its 95% interval"
        except (InputError, OSError) as error:
            self.note = f"no bands: {error}".splitlines()[0]
        host.redraw_from_thread()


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
        Key("R", "again", "", {"R": "again"}, 2),
        Key("esc", "playground", "", {"escape": "dismiss"}),
        keys.QUIT,
    )
    DEAD_KEY = "That key does nothing in a race."

    def __init__(self, host: CanvasApp, race: Race, speed: float = RACE_SPEED) -> None:
        super().__init__()
        self._host = host
        self._chosen_view: str | None = None
        self.bands: ManySeeds | None = None
        self.pacer = Pacer(self, host.redraw, speed, auto=self)
        self._enter(race)

    def _enter(self, race: Race) -> None:
        self._stop()
        self.race = race
        self.scenes = [Scene(run, on_news=self._host.redraw_from_thread) for run in race.runs]
        self.worker = Worker(threaded=any(scene.worker.threaded for scene in self.scenes))
        self.worker.on_done = self._host.redraw_from_thread

    def _stop(self) -> None:
        self.pacer.pause()
        if self.bands:
            self.bands.cancel.set()
        self.bands = None

    def on_mount(self) -> None:
        self.pacer.start()

    def on_unmount(self) -> None:
        self._stop()

    def look_as(self, view_settings: ViewSettings, panels: Sequence[str]) -> None:
        self._chosen_view = view_settings.view or self._chosen_view
        self.scenes[0].taught = True

    @property
    def view(self) -> str:
        """Until all have met a reward, where they have been says more than their policies."""
        rewarded = all(
            run.run_state.stats.clock[REWARDED] or not run.steps for run in self.race.runs
        )
        return self._chosen_view or ("policy" if rewarded else "visits")

    @property
    def large(self) -> bool:
        return self.scenes[0].large

    @property
    def speed(self) -> float:
        return rising_speed(self.race.steps, usual_steps(self.race.runs[0]))

    def warm_up(self) -> None:
        for run in self.race.runs:
            run.warm_up()

    def advance(self, steps: int) -> bool:
        self.worker.do(partial(self._advance, steps))
        return True

    def _advance(self, steps: int) -> None:
        while steps:
            stride = min(scene.monitor.steps_to_next(steps) for scene in self.scenes)
            self.race.advance(stride)
            steps -= stride
            for scene in self.scenes:
                scene.monitor.update()

    @property
    def measure(self) -> str:
        return measure_of(self.scenes[0])

    def _live_curve(self, scene: Scene, run: Run) -> tuple[Ints, Floats]:
        if self.measure == "error":
            episodes, errors = scene.monitor.series("error", x="episode")
            return np.maximum(episodes, 1), errors
        curve = run.curve
        return curve.episodes, smoothed(
            curve.lengths if self.measure == "length" else curve.returns
        )[0]

    def _lanes(self, width: int, height: int) -> list[Rect]:
        """In one row or two, whichever shows more of the world."""
        count, scene = len(self.scenes), self.scenes[0]
        picture = picture_of(scene)

        def lanes(columns: int) -> list[Rect]:
            rows, wide = -(-count // columns), width // columns
            tall = 2 + picture.height(scene, wide - 2, height // rows - 2)
            return [
                Rect(i % columns * wide, 1 + i // columns * tall, wide, tall) for i in range(count)
            ]

        def detail(lanes: list[Rect]) -> int:
            shown = picture.detail(scene, lanes[0].width - 2, lanes[0].height - 2)
            return min(shown, Detail.ARROW) if count % 2 else shown  # three would leave a hole

        return max(lanes(count), lanes(2), key=detail)

    def _paint_lane(self, canvas: Canvas, place: int) -> None:
        theme, run, scene = canvas.theme, self.race.runs[place], self.scenes[place]
        name = canvas.shorten(self.race.configs[place].label, canvas.caption_width - 2)
        ink = series_ink(theme, place)._replace(bold=True)
        what = "steps" if self.measure == "length" else "return"
        recent = (run.curve.lengths if what == "steps" else run.curve.returns)[-RECENT:]
        mean = fit(float(recent.mean()), 6, sign=what == "return") if len(recent) else "none yet"
        words = (
            f"episode {run.episodes + 1:,} · recent {what} ",
            f"recent {what} ",
            f"{what} ",
            "",
        )
        footers: list[Line] = [[(text, theme.dim), (mean, ink)] for text in words]
        canvas.frame(
            [(f"{letter(place)} {name}", ink)], canvas.first_fit(footers, canvas.caption_width)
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
        lanes = self._lanes(canvas.width, min(area - LEAST_PLOT_HEIGHT, area * 3 // 5))
        for place, lane in enumerate(lanes):
            self._paint_lane(canvas.part(*lane), place)
        top = lanes[-1].y + lanes[-1].height
        box = canvas.part(0, top, canvas.width, 1 + area - top)
        note = box.shorten(self.bands.note if self.bands else "", box.caption_width)
        inner = box.frame(
            [(TITLES[measure][0] + ", as a running mean" * (measure != "error"), theme.strong)],
            [(note, theme.dim)] if note else (),
        ).inset(1)
        found = self.bands.found if self.bands else None
        series = [
            Series(
                config.label,
                found.agents[i].band(measure) if found else None,
                self._live_curve(self.scenes[i], run),
            )
            for i, (config, run) in enumerate(zip(race.configs, race.runs, strict=True))
        ]
        if self.worker.fault:
            inner.lines(0, self.worker.fault, theme.bad)
        elif found or any(run.episodes for run in race.runs):
            paint_bands(inner, series, "episode", optimal_average(self.scenes[0].monitor, measure))
        else:
            inner.paragraph(0, [("Each finished episode adds a point here.", theme.dim)])

        bar = canvas.part(1, canvas.height - 2, canvas.width - 2, 1)
        bar.right(0, speed := speed_words(theme, self.pacer, "step"))
        showing = (
            "Each learner's greedy route is lit."
            if self.view == "policy"
            else f"Showing: {label(self.view)}"
        )
        showing = showing if self.view in view_names(self.scenes[0]) else ""
        notice = self.notice or self.scenes[0].truth.problem.partition(":")[0]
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
        if self.bands and self.measure == "error":  # which only a run that asks for it measures
            self.bands.cancel.set()
            self.bands = ManySeeds(self.race, self.measure, self._host)

    def action_bands(self) -> None:
        if CPU_BUDGET.limited:  # no ration could hold its thread
            self.notice = f"{SEEDS} seeds take more computing than a guest has."
            return
        had = self.bands
        self._stop()  # so that the live curves stay within the bands
        self.bands = None if had else ManySeeds(self.race, self.measure, self._host)

    def _start(self, agents: list[str], seed: int | None) -> None:
        def begin(race: Race) -> None:
            with suppress(InputError):
                for run in self.race.runs:
                    self._host.recent.keep(run)
            self._enter(race)
            self.pacer.start()

        self._stop()
        line_up = partial(Race, self.race.level, agents, seed, **self.race.flags)
        self.run_with_progress("Lining up", line_up, begin)

    def action_again(self) -> None:
        self._start(self.race.agents, None)

    def action_add(self) -> None:
        def chosen(rival: Session | None) -> None:
            if rival:
                self._start([*self.race.agents, recipe(rival).agent], self.race.seed)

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
            line_up = partial(Race, run.level, [spec(run), recipe(rival).agent], run.seed)
            run_screen.run_with_progress(
                "Lining up", line_up, lambda race: app.push_screen(RaceScreen(app, race))
            )

    app.push_screen(RivalPicker(run), chosen)
