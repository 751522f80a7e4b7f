"""Pencil-and-paper questions, made by running the real algorithms."""
