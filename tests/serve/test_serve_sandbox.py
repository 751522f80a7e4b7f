"""What a confined process can and cannot do, to files and a socket that the test owns."""

import errno
import json
import os
import socket
import subprocess
import sys

import pytest

from rlplay.serve import landlock
from rlplay.serve.sandbox import REFUSAL
from tests.serving import temporary_home

FORBIDDEN = [
    "open(notes).read()",
    "open(f'{site.getsitepackages()[0]}/{os.path.relpath(notes, site.getsitepackages()[0])}')",
    "open(notes, 'w')",
    "open(folder / 'new', 'x')",
    "open(folder / 'code' / 'module.py', 'a')",
    "np.save(folder / 'run.npy', np.zeros(3))",
    "os.listdir(folder)",
    "os.mkdir(folder / 'new')",
    "os.rename(notes, folder / 'new')",
    "os.chmod(notes, 0o777)",
    "notes.unlink()",
    "runpy.run_path(str(folder / 'agent.py'))",
    "subprocess.run(['true'])",
    "os.system('true')",
    "os.fork()",
    "os.kill(os.getppid(), 0)",
    "socket.socket().connect(('127.0.0.1', port))",
]
ALLOWED = [
    "open(folder / 'code' / 'module.py').read()",
    "rlplay.solve('cliff')",
    "rlplay.Run('book').advance(steps=100)",
    "__import__('scipy.linalg')",
]
AROUND_PYTHON = [
    "in_c(libc.open(bytes(notes), os.O_RDONLY))",
    "in_c(libc.mkdir(bytes(folder / 'new'), 0o700))",
]
SCRIPT = """
import ctypes, json, os, pathlib, runpy, site, socket, subprocess, sys
import numpy as np, rlplay
from rlplay.serve import sandbox

folder, port, attempts = pathlib.Path.cwd(), int(sys.argv[1]), sys.argv[2:]
notes, libc = folder / "notes", ctypes.CDLL(None, use_errno=True)
code = sandbox.installed_code()
sandbox.installed_code = lambda: [*code, folder / "code"]  # so a failure harms no real code

def in_c(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "the kernel")

def outcome(attempt):
    try:
        eval(attempt)
    except OSError as error:
        return [error.errno, error.strerror]

sandbox.confine()
print(json.dumps({attempt: outcome(attempt) for attempt in attempts} | {"env": list(os.environ)}))
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sandbox")
    (folder / "code").mkdir()
    for name in ("notes", "agent.py", "code/module.py"):
        (folder / name).write_text("pass")
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = str(ours.getsockname()[1])
        command = [sys.executable, "-c", SCRIPT, port, *FORBIDDEN, *ALLOWED, *AROUND_PYTHON]
        env = os.environ | temporary_home(folder) | {"OPENBLAS_NUM_THREADS": "1"}
        return json.loads(subprocess.check_output(command, cwd=folder, env=env, timeout=120))


@pytest.mark.parametrize("attempt", FORBIDDEN)
def test_a_refusal_has_a_message_for_the_screen(outcomes, attempt):
    assert outcomes[attempt] == [errno.EACCES, REFUSAL]


@pytest.mark.parametrize("attempt", ALLOWED)
def test_the_installed_code_still_works(outcomes, attempt):
    assert outcomes[attempt] is None


@pytest.mark.skipif(not landlock.version(), reason="needs Landlock")
@pytest.mark.parametrize("attempt", AROUND_PYTHON)
def test_the_kernel_refuses_calls_that_bypass_python(outcomes, attempt):
    assert outcomes[attempt] == [errno.EACCES, "the kernel"]


def test_the_environment_of_the_host_is_gone(outcomes):
    assert outcomes["env"] == ["OPENBLAS_NUM_THREADS"]
