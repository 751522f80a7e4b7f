"""Learners side by side: in a race, or over many seeds."""
