"""Pages that take the keys: the playground, and what opens over it."""
