"""Lesson files, the way through one, and the check of its claims."""
