"""What a world, an agent, a step and an option are. Depends on nothing else in rlplay."""
