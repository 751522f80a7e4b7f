"""A class over SSH. Each guest is a sandboxed process on a terminal of its own.

    ssh ── SshServer ── SshSession ── pty ── GuestApp ◀── SharedFile ◀── PresenterApp
                            └── ForkServer ──┘ (forks it)

A guest's process sends the host only text: its screen, which is passed on, and its log.
"""
