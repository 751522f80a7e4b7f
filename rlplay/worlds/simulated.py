"""A world whose states cannot be listed, so that its steps are simulated."""

from rlplay.core.errors import InputError
from rlplay.core.mdp import Mdp
from rlplay.core.picture import Picture, Point
from rlplay.core.world import World

# State numbers that are lent in turn to states with no row in a table. Four are in use at most.
TEMPORARY = 4
MOST_STATES = 100_000  # that have a row


class Simulated(World):
    """It holds the present state, so each run opens a copy of its own."""

    suggested_agent = "linear-q"
    has_model = False
    views: tuple[str, ...] = ("state",)

    @property
    def mdp(self) -> Mdp:  # type: ignore[override]
        raise InputError(
            "This world has far too many states to list, so it has no model to plan on and no "
            f"known optimum. Let a learner play it, such as {self.suggested_agent}."
        )

    @property
    def most_outcomes(self) -> int:
        return 2 * MOST_STATES

    def picture(self, s: int) -> Picture:
        return Point()
