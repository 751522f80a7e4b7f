"""Which keys to tell a person about, for the world and the agent that they have."""

from rlplay.core.world import ARROWS
from rlplay.lab.run_stats import AGE
from rlplay.tui.keys import Key
from rlplay.tui.scene import Scene
from rlplay.tui.views import view_names


def _has_no_arrows(scene: Scene) -> bool:
    return len(scene.offered) == len(scene.world.actions(scene.focus))


def how_to_move(scene: Scene) -> str:
    if scene.world.has_one_state:
        return "Pick an arm with ← → and pull it with enter"
    if _has_no_arrows(scene) and len(scene.offered) > 1:
        return "Pick an action with ↑ ↓ and take it with enter"
    return "Move with the arrows"


def first_hint(scene: Scene) -> str:
    if not scene.run:
        return "Press . for one sweep, or space to run them. The arrows pick a state."
    if scene.run.steps:
        return "It has all that it learned. Press space to let it go on."
    if scene.session.options.get("moves") == "king":
        return "Move with the arrows, and home ↖, PgUp ↗, end ↙, PgDn ↘. Space watches."
    if scene.world.hand_speed:
        return "Try it yourself: an arrow key starts your game. Or press space to watch."
    hint = f"{how_to_move(scene)}, or press space to watch."
    return f"{hint} New here? L opens the lessons." if len(hint) < 48 else hint


def game_keys(scene: Scene) -> str:
    """Which key takes each action, and what happens if none is pressed."""
    world, s, parts = scene.world, scene.focus, []
    directions = [world.direction(s, a) for a in range(len(world.actions(s)))]
    free = next((ARROWS[d] for d in (2, 0, 1, 3) if d not in directions), "enter")
    for name, direction in zip(world.actions(s), directions, strict=True):
        if direction is not None or len(scene.offered) == 1:
            parts.append(f"{free if direction is None else ARROWS[direction]} {name}")
    if len(scene.offered) > 1:
        parts.append("tab marks an action, and enter takes it")
    keys = ", ".join(parts)
    if scene.step_by_step:
        return f"{keys}. Each key is one step."
    if world.action_without_key is None:
        return f"{keys}. Your last key acts until you press another."
    if isinstance(world.action_without_key, tuple):
        return f"{keys}. Each press is one step. With no key, they take turns."
    return f"{keys}. Each press acts for one step."


def present_hint(scene: Scene) -> str:
    """About a push that was just made, or a person's game."""
    if scene.push:
        side = "left ◀◀◀" if scene.push < 0 else "right ▶▶▶"
        return f"You {scene.world.disturbance} to the {side}"
    if not scene.game or scene.ended:
        return ""
    if scene.clock_runs:
        return f"Real time, at {scene.world.hand_speed:g} steps a second. T gives one step a key."
    if scene.step_by_step:
        return "One step a key. T gives real time, and space lets the learner run."
    what = "goes on with your game" if scene.game.run_state.stats.clock[AGE] else "plays again"
    return f"An arrow key {what}. Space lets the learner run."


def footer(
    keys: tuple[Key, ...], scene: Scene, running: bool, fixed_speed: bool = False
) -> tuple[Key, ...]:
    """A key with no word is left out."""
    words = {"space": "pause" if running or scene.clock_runs else "run"}
    if scene.run and scene.world.hand_speed and not scene.taught:
        words["←↓↑→"] = "move" if scene.game else "play"
        if not running:
            words["T"] = "real time" if scene.step_by_step else "by steps"
    if scene.run and scene.world.disturbance and not scene.game:
        words["[]"] = scene.world.disturbance.split()[0]
    if running and fixed_speed and not scene.taught:
        words["A"] = "auto speed"
    if not scene.run or scene.cursor is not None:
        words["←↓↑→"] = "look"
    elif _has_no_arrows(scene) and len(scene.offered) == 1:
        words["enter"] = scene.world.symbol(scene.focus, 0)[:8]
    elif scene.offered and not (scene.world.hand_speed and len(scene.offered) == 1):
        words["enter"] = "pull" if scene.world.has_one_state else "take"
        words |= {"←↓↑→": "pick"} if _has_no_arrows(scene) else {"tab": "next"}
    if not scene.run:
        words |= {".": "sweep", "c": "", "y": ""}
    if not scene.run or scene.world.has_one_state or not scene.can_inspect:
        words["i"] = ""
    if len(view_names(scene)) == 1:
        words["v"] = ""
    if scene.linear:
        words["f"] = "features"
    if scene.world.has_one_state:
        words["t"] = "true means"
    if scene.zoom or (scene.run and scene.cursor is not None):
        words["esc"] = "back"
    shown = (
        {"←↓↑→": "←→" if scene.world.has_one_state else "↑↓"} if words.get("←↓↑→") == "pick" else {}
    )
    return tuple(
        key._replace(shown=shown.get(key.shown, key.shown), word=words.get(key.shown, key.word))
        for key in keys
    )
