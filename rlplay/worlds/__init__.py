"""The kinds of world. Each is one class and one line here."""

# ruff: noqa: F401, I001
from rlplay.core.world import World

from rlplay.worlds.grid import Grid
from rlplay.worlds.table import Table
from rlplay.worlds.bandit import Bandit
from rlplay.worlds.chase import Chase
from rlplay.worlds.crawler import Crawler
from rlplay.worlds.bricks import Bricks
from rlplay.worlds.mountain_car import MountainCar
from rlplay.worlds.cart_pole import CartPole
from rlplay.worlds.blackjack import Blackjack
from rlplay.worlds.gambler import Gambler
from rlplay.worlds.car_rental import CarRental
from rlplay.worlds.drifting_arms import DriftingArms
from rlplay.worlds.reminders import Reminders
from rlplay.worlds.short_corridor import ShortCorridor
from rlplay.worlds.baird import Baird

WORLDS: dict[str, type[World]] = {
    imported.kind: imported
    for imported in list(globals().values())
    if isinstance(imported, type) and issubclass(imported, World) and imported is not World
}
