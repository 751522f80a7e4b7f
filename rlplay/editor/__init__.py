"""Editing a grid level: drafts, undo, saving, and carrying a run into the result."""
