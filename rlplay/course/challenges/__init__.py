"""Worlds to be played blind, and how a player is judged."""
