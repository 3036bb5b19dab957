"""Starts hang.c, and asks what it waits for."""

import contextlib
import os
import re
import signal
import tempfile
import time
from pathlib import Path

from harness import SOURCE
from system.launching import PATIENCE, finish, read_lines, started, wait_until

PROGRAM = SOURCE / "tests/system/programs/hang.c"


def build(program):
    """A call that becomes a jump would be put down to the line that called its function."""
    return program("hang.c", "-fno-optimize-sibling-calls")


def at(label):
    """How a report names the line of hang.c that has this label."""
    lines = PROGRAM.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"/* {label} */"))
    return f"(hang.c:{number})"


def timeless(text, speaker="oshrun"):
    """The speaker's lines, without what differs from run to run."""
    lines = re.findall(rf"^{speaker}: +(.*)$", text, re.MULTILINE)
    return [re.sub(r"(?<=waited) \d+ s| \(address 0x\w+\)", "", line) for line in lines]


def clauses(lines):
    """Makes no difference between a summary on one line and one on several."""
    return [part for line in lines for part in re.split(r"; (?=PEs? \d)", line)]


def expect_report(ask, read_errors, expected, speaker="oshrun", ignoring=None):
    """Asks until the PEs have got to their waits, which takes as long as the machine likes.
    Lines that hold `ignoring` may come or not. Returns the text of the report that matched."""
    deadline = time.monotonic() + PATIENCE
    while True:
        before = len(read_errors())
        ask()
        wait_until(lambda start=before: timeless(read_errors()[start:], speaker))
        text = read_errors()[before:]
        lines = [line for line in timeless(text, speaker) if not ignoring or ignoring not in line]
        if clauses(lines) == clauses(expected):
            return text
        assert time.monotonic() < deadline, f"wanted {expected}, not:\n{text}"
        if speaker != "oshrun":
            time.sleep(1)  # a node takes an earlier question for an echo


class Hung:
    def __init__(self, job, pes, folder):
        self.job, self.folder = job, folder
        ready = [re.search(r"PE (\d+) is ready as (\d+)", line) for line in read_lines(job, pes)]
        self.pids = {int(found[1]): int(found[2]) for found in ready}

    def errors(self):
        return (self.folder / "errors").read_text()

    def expect(self, *lines, ask=None, **how):
        ask = ask or (lambda: self.job.send_signal(signal.SIGQUIT))
        return expect_report(ask, self.errors, lines, **how)

    def goes_on(self):
        """Lets the job end, which it must do well, and returns the rest of its output."""
        (self.folder / "go").touch()
        status, out, _ = finish(self.job)
        assert status == 0, self.errors()
        return out

    @contextlib.contextmanager
    def stopped(self, pe):
        os.kill(self.pids[pe], signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.pids[pe], signal.SIGCONT)


@contextlib.contextmanager
def hung(command, scenario, pes, *options, **how):
    """`command` is the program, or a list that ends with it."""
    command = command if isinstance(command, list) else [command]
    with tempfile.TemporaryDirectory() as name, open(f"{name}/errors", "w") as errors:
        arguments = ["-np", pes, *options, *command, scenario, f"{name}/go"]
        with started(*arguments, stderr=errors, **how) as job:
            try:
                yield Hung(job, pes, Path(name))
            finally:
                job.terminate()  # mpirun's PEs are in process groups of their own
                job.wait(PATIENCE)


IN_BARRIER = (
    f"PEs 0-2 wait in shmem_barrier_all {at('barrier')}; PE 3 is outside the library",
    "PEs 0-2 have waited on SHMEM_TEAM_WORLD, where PE 3 has not arrived",
)


ALIKE_EVERYWHERE = {
    "polling": (
        f"PEs 0-2 poll in shmem_int_test {at('test')}; PE 3 is outside the library",
        "PEs 0-2 have waited for flag to exceed 0; it is -5",
    ),
    "queue": (
        f"PE 0 polls in shmem_test_lock {at('test lock')}",
        f"PEs 1-2 wait in shmem_set_lock {at('set lock')}; PE 3 is outside the library",
        "PE 0 has waited for the lock first_lock, which PE 3 holds",
        "PEs 1-2 have waited for the lock first_lock, which PE 3 holds",
    ),
    "teams": (
        f"PEs 0,2 wait in shmem_malloc {at('malloc')}",
        f"PE 1 waits in shmem_team_sync {at('team')}; PE 3 is outside the library",
        "PEs 0,2 have waited on SHMEM_TEAM_WORLD, where PEs 1,3 have not arrived",
        "PE 1 has waited on the team of PEs 1,3, where PE 3 has not arrived",
    ),
    "threads": (
        f"PE 0 waits in shmem_barrier_all {at('main thread')}",
        f"PEs 0-2 wait in shmem_int_wait_until {at('thread')}; PE 3 is outside the library",
        f"PE 0 has waited in shmem_barrier_all {at('main thread')} on SHMEM_TEAM_WORLD, where PEs "
        "1-3 have not arrived",
        f"PEs 0-2 have waited in 9 threads in shmem_int_wait_until {at('thread')} for flag to "
        "equal 1; it is -5",
        "PEs 1-2 each have 1 more thread outside the library",
    ),
    "init": (f"PEs 0,2-3 wait in shmem_init_thread {at('init')}; PE 1 has not called shmem_init",),
    "end": (
        f"PE 0 waits at exit; PEs 1-2 wait in shmem_finalize {at('finalize')}",
        "PE 3 is outside the library",
        "PE 0 has waited at the end of the job, where PE 3 has not arrived",
        "PEs 1-2 have waited at the end of the job, where PE 3 has not arrived",
    ),
    "after": ("PEs 0-2 have ended with status 0; PE 3 is past shmem_finalize",),
    "busy": ("PEs 0-3 are running, with only short waits",),
    "blocked": IN_BARRIER,
}
