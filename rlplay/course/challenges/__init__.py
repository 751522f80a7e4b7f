"""Worlds that a person plays without seeing them first, and how the play is scored."""
