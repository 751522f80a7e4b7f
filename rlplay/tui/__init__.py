"""The screen. It draws a run and passes keys to it, and holds no learning logic."""
