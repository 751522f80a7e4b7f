"""Drives the loop: forwards by the learner or by hand, through option changes, and backwards."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from rlplay.core.compiling import compile_in_background, quickest, run_plain
from rlplay.core.errors import InputError, unknown
from rlplay.core.learner import Learner
from rlplay.core.options import Values, spelling
from rlplay.core.rng import stream
from rlplay.core.state import check_restorable, move_state, restore, shrinks
from rlplay.core.step import NONE, Choice, Step, Why
from rlplay.core.update_log import HALTED
from rlplay.lab.history import Event, History, HumanMove, LastStep
from rlplay.lab.loop import (
    NO_LIMIT,
    WORLD_STREAM,
    RunState,
    abandon_episode,
    run_steps,
    start_episode,
)
from rlplay.lab.run_stats import AGE, EPISODES, STATE, STEPS, new_run_stats
from rlplay.lab.settings import Settings, read_count

# The loop runs in bursts of about this long, so that Ctrl-C gets in and a step back is quick.
BURST_SECONDS = 0.02
PLAIN_SECONDS_PER_STEP = 1e-5  # roughly, for work that cannot be timed as it goes
MOST_LATEST_STEPS = 20
SHORT_REPLAY = 100  # steps or events: few enough to replay without a pause


class Engine:
    walls_move = True  # if not, they stay as the settings' level has them

    def __init__(self, settings: Settings, seed: int) -> None:
        if self.walls_move and settings.level.stage:
            settings = replace(settings, level=settings.level.at(0))
        settings.level.world.require_start()
        self.seed = seed
        self.settings, self.compiles = settings, settings.compiles
        self.last: LastStep | None = None
        self.latest_steps: tuple[Step, ...] = ()  # of one episode, as far as they are known
        self.wait_for_compiler = True  # the app would rather run slowly for a moment than stall
        self.goes_back = True  # if not, it saves the memory of checkpoints, and `back` is slow
        self.world = world = settings.open_world()
        self.run_state = RunState(
            world=world.dynamics,
            learner=self._new_learner(),
            stats=new_run_stats(world.true_means),
            max_steps=settings.level.options["max_steps"],
            world_rng=stream(seed, WORLD_STREAM),
            may_fail=settings.learner_class.is_users_code,
        )
        start_episode(self.run_state)
        self._burst = 1  # steps
        self._worked = 0.0  # seconds in the loop
        self._taken = 0  # steps in that time
        self.begin_history()

    def _new_learner(self) -> Learner:
        return self.settings.learner_class.build(self.settings.agent_spec(self.world, self.seed))

    def begin_history(self, played: Iterable[HumanMove] = ()) -> None:
        """A run that was copied or saved cannot go back past this point."""
        self.history, self.played = History(), list(played)
        self.place_walls(self.steps)
        self._checkpoint()

    @property
    def learner(self) -> Learner:
        return self.run_state.learner

    @property
    def first_step(self) -> int:
        return self.history.checkpoints[0].step

    @property
    def steps(self) -> int:
        return int(self.run_state.stats.clock[STEPS])

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return int(self.run_state.stats.clock[EPISODES])

    @property
    def s(self) -> int:
        return int(self.run_state.stats.clock[STATE])

    def step(self, action: str | None = None) -> None:
        """Take one step: your action, or the learner's. It learns from either."""
        if action is None:
            self.advance(steps=1)
        else:
            self.move(self._find_action(action))

    def _find_action(self, name: str) -> int:
        actions = self.world.actions(self.s)
        if name in actions:  # first, since two of a table's may differ only in spelling
            return actions.index(name)
        for a, action in enumerate(actions):
            if spelling(action) == spelling(name):
                return a
        raise unknown(f"action in {self.world.name(self.s)}:", name, actions)

    def move(self, a: int) -> None:
        self._apply(Event(self.steps, move=a))
        self._raise_if_halted()

    def advance(
        self,
        steps: int | None = None,
        episodes: int | None = None,
        progress: Callable[[], object] | None = None,
    ) -> None:
        """Let the learner take more steps or finish more episodes, whichever limit comes first."""
        if steps is None and episodes is None:
            raise InputError("Say how far to advance: steps= or episodes=.")
        steps = NO_LIMIT if steps is None else self.steps + read_count("steps", steps)
        episodes = (
            NO_LIMIT if episodes is None else self.episodes + read_count("episodes", episodes)
        )
        while self.steps < steps and self.episodes < episodes:
            self._burst_towards(steps, episodes)
            self._raise_if_halted()
            if progress:
                progress()

    def _raise_if_halted(self) -> None:
        if self.learner.log.now[HALTED]:
            self.learner.log.now[HALTED] = 0
            raise self.learner.why_halted(self.steps)

    def warm_up(self) -> None:
        """Compile the loop in a thread. Until it is ready, steps run uncompiled."""
        if self.compiles:
            compile_in_background(run_steps, (self.run_state, NO_LIMIT, NO_LIMIT, NONE))

    def change(self, **options: object) -> None:
        """Change options from here on. What was learned is kept."""
        values = self.settings.changed(options).values
        self._apply(Event(self.steps, options=values))

    def restart_episode(self) -> None:
        self._apply(Event(self.steps))

    def disturb(self, direction: int) -> None:
        """Do the world's `disturbance`: -1 is to the left, and 1 is to the right."""
        self._apply(Event(self.steps, push=direction))

    def back(self, steps: int = 1) -> None:
        """Undo steps, with any moves, pushes, restarts and option changes made since."""
        if why_not := self.settings.level.why_not_back:
            raise InputError(why_not)
        target = max(self.first_step, self.steps - read_count("steps", steps))
        checkpoint = self.history.before(target)
        check_restorable(checkpoint.snapshot)  # before anything is changed
        events = self.history.go_back(target)
        self.played = [move for move in self.played if move.step < checkpoint.step]
        self._use(checkpoint.options)
        self.place_walls(checkpoint.step)
        restore(self.run_state, checkpoint.snapshot)
        self.last = checkpoint.last
        for event in events:
            self._replay_to(event.step)
            self._apply(event)
        if target - self.steps > 2 * SHORT_REPLAY:  # so that the next step back replays little
            self._replay_to(target - SHORT_REPLAY)
            self._checkpoint()
        self._replay_to(target)

    def _replay_to(self, steps: int) -> None:
        self.learner.log.now[HALTED] = 0
        while self.steps < steps:
            self._burst_towards(steps, NO_LIMIT)
            self.learner.log.now[HALTED] = 0

    def _apply(self, event: Event) -> None:
        if event.move is not None:
            self._play(event.move)
        elif event.options is not None:
            self._use(event.options)
        elif event.push is not None:
            self.world.disturb(event.push)
        else:
            abandon_episode(self.run_state)
        self.history.events.append(event)
        if event.options is not None or len(self.history.events) % SHORT_REPLAY == 0:
            self._checkpoint()

    def _play(self, a: int) -> None:
        world, step, episode = self.world, self.steps, self.episodes + 1
        state, action = world.name(self.s), world.actions(self.s)[a]
        self.learner.before_move(self.s)
        with self.learner.at_work():
            t = self._remember(*run_plain(run_steps, self.run_state, step + 1, NO_LIMIT, a))
        after = "end" if t.done and t.s2 == t.s else world.name(t.s2)
        self.played.append(HumanMove(step, episode, state, action, after, t.r, t.done))
        self.place_walls(self.steps)

    def place_walls(self, step: int) -> None:
        """Put the walls where the level has them at this step."""
        level = self.settings.level
        if self.walls_move and level.at(step) is not level:
            self._change_to(replace(self.settings, level=level.at(step)))

    def _use(self, options: Values) -> None:
        if options != self.settings.values:
            self._change_to(self.settings.overlaid(options))

    def _change_to(self, settings: Settings) -> None:
        world, max_steps = settings.open_world(), settings.level.options["max_steps"]
        if world.map_shape and world.width != self.world.width:
            raise InputError(
                "Other moves need a new learner. Change them in the editor, or start with --moves."
            )

        def carried_over() -> RunState:
            move_state(self.run_state.world, world.dynamics)
            learner = self.learner.rebuilt(settings.agent_spec(world, self.seed))
            stats = self.run_state.stats._replace(true_means=world.true_means)
            return self.run_state._replace(
                world=world.dynamics, learner=learner, stats=stats, max_steps=max_steps
            )

        run_state = carried_over()  # the learner may refuse the options
        if not world.action_counts[self.s] or run_state.stats.clock[AGE] >= max_steps:
            abandon_episode(self.run_state)  # it could not go on under the new ones
            run_state = carried_over()
        elif max_steps == self.run_state.max_steps and shrinks(self.learner, run_state.learner):
            self.learner.on_truncated(self.s)  # it has less room for the steps that it holds back
            run_state = carried_over()
        if self.last and settings.level.world is not self.settings.level.world:
            # The new world numbers its outcomes afresh.
            self.last = self.last._replace(step=self.last.step._replace(outcome=NONE))
        self.settings, self.world, self.run_state = settings, world, run_state

    def _plain_seconds(self, steps: int, episodes: int) -> float:
        """How long the job would take uncompiled. Time spent counts, in case more jobs follow."""
        if self._worked < BURST_SECONDS:  # too soon to tell
            return 0.0
        # Early episodes are the longest, so at first they are no guide to the rest.
        length = self.steps / (self.episodes + 1) if self._worked > 10 * BURST_SECONDS else 1
        ahead = min(steps - self.steps, (episodes - self.episodes) * length)
        return self._worked * (1 + ahead / self._taken)

    def _burst_towards(self, steps: int, episodes: int) -> None:
        loop: Callable[..., tuple[Choice, Step]] = partial(run_plain, run_steps)
        if self.compiles:
            seconds = self._plain_seconds(steps, episodes) if self.wait_for_compiler else 0
            args = self.run_state, steps, episodes, NONE
            loop = quickest(run_steps, args, seconds, asks_again=True)
        elif self.learner.is_users_code and not self.wait_for_compiler:
            self._burst = 1  # in the app, so that every update is recorded
        if self.walls_move and self.settings.level.blueprint.change_steps:
            steps = min(steps, self.settings.level.next_change or steps)
        first, started = self.steps, time.perf_counter()
        with self.learner.at_work():
            self._remember(*loop(self.run_state, min(steps, first + self._burst), episodes, NONE))
        took = time.perf_counter() - started
        self._worked += took
        self._taken += self.steps - first
        if self.steps - first == self._burst or took > BURST_SECONDS:
            self._burst = 1 + int((self.steps - first) * min(16, BURST_SECONDS / took))
        if self.steps == steps:
            self.place_walls(steps)
        if self.goes_back and self._worked > self._next_checkpoint:
            self._checkpoint()

    def _remember(self, choice: Choice, t: Step) -> Step:
        earlier = self.steps_to(int(t.s))[-MOST_LATEST_STEPS:]
        self.last = LastStep(
            Choice(int(choice.a), Why(choice.why), float(choice.q), float(choice.number)),
            Step(int(t.s), int(t.a), float(t.r), int(t.s2), bool(t.done), int(t.outcome)),
            ended=bool(self.run_state.stats.clock[AGE] == 0),
        )
        self.latest_steps = (*earlier, self.last.step)
        return self.last.step

    def steps_to(self, s: int) -> tuple[Step, ...]:
        """The latest steps, if they led to s. A burst of steps leaves only its last."""
        last = self.last
        if not last or last.step.s2 != s or (last.ended and self.world.action_counts[s]):
            return ()
        return self.latest_steps if self.latest_steps[-1:] == (last.step,) else (last.step,)

    def _checkpoint(self) -> None:
        started = time.perf_counter()
        self.history.keep(self.run_state, self.steps, self.settings.values, self.last)
        # Copying a large table must stay a small part of the work.
        copying = time.perf_counter() - started
        self._next_checkpoint = self._worked + BURST_SECONDS / 2 + 15 * copying
