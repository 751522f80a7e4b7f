"""Levels, the one loop, and runs: everything that the app, the commands and Python share."""
