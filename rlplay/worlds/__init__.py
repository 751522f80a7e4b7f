"""The kinds of world, and how each is written in a level file."""
