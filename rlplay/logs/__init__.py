"""Recorded episodes: reading them as people write them, and learning from them."""
