"""Machine code for guests, who cannot compile."""

from rlplay.core.compiling import forbid_compiling


def kept_descriptors() -> list[int]:
    """Those that a guest's process must keep open, to ask for machine code."""
    return []


def use_prepared_code() -> None:
    """In a guest's process, just before it is confined."""
    forbid_compiling()  # the compiler needs files, and more than a guest's share of a core
