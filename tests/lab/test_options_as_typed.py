"""An option means the same in the forms that TOML and Python suggest."""

import pytest

import rlplay
from tests.helpers import level


@pytest.mark.parametrize(
    ("agent", "name", "typed", "meant"),
    [
        ("dqn", "replay", "false", "off"),
        ("dqn", "target_network", '"No"', "off"),
        ("reinforce", "baseline", "true", "on"),
        ("ppo", "layers", "[8, 4]", "8x4"),
        ("ppo", "layers", '"8, 4"', "8x4"),
        ("linear-sarsa", "features", '["tiling-1", "tiling_2"]', "tiling-1+tiling-2"),
    ],
)
def test_in_a_level_file(agent, name, typed, meant):
    text = f'kind = "mountain-car"\n[agent]\nname = "{agent}"\n{name} = {typed}'
    assert rlplay.Run(level(text)).options[name] == meant


def test_from_python():
    options = rlplay.Run("cart-pole", "dqn", layers=(8, 4), replay=False).options
    assert (options["layers"], options["replay"]) == ("8x4", "off")
