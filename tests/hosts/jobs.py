"""What this suite's tests ask of a job."""

import re
import time

import pytest

from harness import PREFIX
from hosts.cluster import oshrun

TRANSPORTS = ("ucx", "ofi")

# Only a hang takes this long.
PATIENCE = 30


def plug_in(transport):
    return PREFIX / f"lib/libshmem-{transport}.so"


def require(transport):
    if transport in TRANSPORTS and not plug_in(transport).exists():
        pytest.skip(f"the {transport} transport was not built")
    return transport


def messages(text):
    """The library's lines, without the launcher's."""
    return re.findall(r"^strata: PE \d+: (.*)$", text, re.MULTILINE)


def wait_for(condition, describe):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"nothing came of {PATIENCE} s:\n{describe()}"
        time.sleep(0.05)


class Lingering:
    """A job of linger.c, once all its PEs are ready."""

    def __init__(self, cluster, linger, state, variables=None, slots=(2, 1, 2), command=None):
        self.go_file, self.pes = cluster.folder / f"{state}.go", sum(slots)
        command = [*(command or oshrun(slots)), linger, state, self.go_file]
        self.job = cluster.start_job(state, command, variables)
        self.output = self.job.output
        wait_for(lambda: self.is_ready() or self.job.has_ended(), self.output)
        assert self.is_ready(), self.output()

    def is_ready(self):
        return self.output().count(" is ready\n") == self.pes

    def release(self):
        self.go_file.touch()

    def status(self):
        wait_for(self.job.has_ended, self.output)
        return self.job.process.returncode

    def check_unharmed(self):
        self.release()
        assert self.status() == 0, self.output()
        assert self.output().count(" found 0 wrong words\n") == self.pes, self.output()
        assert messages(self.output()) == []
