"""Bellman backups and solvers, for a true or a learned MDP. None knows about grids."""
