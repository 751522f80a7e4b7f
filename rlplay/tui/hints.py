"""Which keys to tell a person about, for the world and the agent that they have."""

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
    hint = f"{how_to_move(scene)}, or press space to watch."
    return f"{hint} New here? L opens the lessons." if len(hint) < 48 else hint


def footer(
    keys: tuple[Key, ...], scene: Scene, running: bool, fixed_speed: bool = False
) -> tuple[Key, ...]:
    """A key with no word is left out."""
    words = {"space": "pause" if running else "run"}
    if running and fixed_speed and not scene.taught:
        words["A"] = "auto speed"
    if not scene.run or scene.cursor is not None:
        words["←↓↑→"] = "look"
    elif _has_no_arrows(scene) and len(scene.offered) == 1:
        words["enter"] = scene.world.symbol(scene.focus, 0)[:8]
    elif scene.offered:
        words["enter"] = "pull" if scene.world.has_one_state else "take"
        words |= {"←↓↑→": "pick"} if _has_no_arrows(scene) else {"tab": "next"}
    if not scene.run:
        words |= {".": "sweep", "c": "", "y": ""}
    if not scene.run or scene.world.has_one_state or not scene.world.has_model:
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
