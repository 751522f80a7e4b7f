"""Lesson files, playing one page by page, and checking its claims."""
