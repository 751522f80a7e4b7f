"""A class over SSH. Each guest is a confined process on a terminal of its own.

    ssh ── door ── seat ── pty ── guest ◀── blackboard ◀── presenter
                     └── nursery ──┘ (forks it)

A guest's process sends the host only text: its screen, which is passed on, and its log.
"""
