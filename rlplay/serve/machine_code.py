"""Machine code for guests, who cannot compile."""

from rlplay.core.compiling import forbid_compiling


def use_prepared_code() -> None:
    """In a guest's process, just before it is confined."""
    forbid_compiling()  # the compiler needs files, and more than a guest's share of a core
