"""Helpers for tests that watch a job while it runs."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

from harness import OSHRUN, environment

PATIENCE = 30


@contextlib.contextmanager
def started(*arguments, env=None, **options):
    """Starts oshrun in a session of its own, and kills whatever the test leaves of it."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [OSHRUN, *map(str, arguments)],
        env=environment(env),
        bufsize=0,
        **(streams | {"start_new_session": True} | options),
    ) as job:
        try:
            yield job
        finally:
            if job.poll() is None:
                os.killpg(job.pid, signal.SIGKILL)


@contextlib.contextmanager
def on_terminal(*arguments):
    """Runs oshrun as the foreground job of a new terminal, and gives the keyboard's side."""
    keyboard, terminal = os.openpty()
    with started(
        *arguments,
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env={"TERM": "dumb"},
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    ) as job:
        yield job, keyboard
    os.close(terminal)
    os.close(keyboard)


def read_until(descriptor, ending):
    """Reads up to and including `ending`, and no further."""
    seen = b""
    while not seen.endswith(ending.encode()):
        assert select.select([descriptor], [], [], PATIENCE)[0], f"no {ending!r} after {seen!r}"
        byte = os.read(descriptor, 1)
        assert byte, f"the output ended with no {ending!r} after {seen!r}"
        seen += byte
    return seen.decode()


def read_lines(job, count):
    return [read_until(job.stdout.fileno(), "\n").rstrip("\n") for _ in range(count)]


def finish(job):
    """Waits for the end, and returns the status and the rest of the output and errors."""
    out, err = job.communicate(timeout=PATIENCE)
    return job.returncode, (out or b"").decode(), (err or b"").decode()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def state_of(pid):
    """The kernel's letter for a process, or None when it has gone."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if state in "ZX" else state


def all_gone(pids):
    return all(state_of(pid) is None for pid in pids)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def refused(result, status, *words):
    """Asserts the status, no output, and one line of complaint that has all of `words`."""
    assert (result.returncode, result.stdout) == (status, ""), result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert word in result.stderr
