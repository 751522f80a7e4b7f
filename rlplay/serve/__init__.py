"""A class over SSH. The host's process has the server, and the lecturer's app if there is one.

    ssh ── SshServer ── SshSession ─┬─ CodePrompt                          when a name is known
                                    ├─ Follower ── Lecture ── PresenterApp    while following
                                    └─ GuestProcess ── pty ── GuestApp        on their own

A `GuestApp` is a sandboxed process, which `ForkServer` makes. It outlasts the link to its guest.
It sends the host only text: its screen, which is passed on, its log, and messages in JSON.
"""
