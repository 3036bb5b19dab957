"""The parallel test programs, and how to run one. Other suites import this to run the same programs
over another transport or from another build tree:

    for program in PROGRAMS:
        program.check(4, options=["--transport", "ucx"], env={"STRATA_TEST_SCALE": "0.1"})

STRATA_TEST_SCALE multiplies the length of the stress loops. At 0.01 or less, the programs also
leave out their largest cases.
"""

import re
from dataclasses import dataclass, field

import pytest

from harness import BUILD, OSHRUN, run, succeeded

# Several programs run out of room on purpose.
QUIET = {"SHMEM_WARN_WHEN_FULL": "0"}
PE_COUNTS = (1, 2, 3, 4, 7)
SKIPPED = 77


@dataclass(frozen=True)
class Program:
    """A program of tests/api with its arguments and the settings that it needs."""

    name: str
    arguments: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict, hash=False)

    def __str__(self):
        return "-".join((self.name, *self.arguments))

    def path(self, tree=BUILD):
        return tree / "tests/api" / self.name

    def run(self, pes, options=(), env=None, tree=BUILD, under=(), timeout=120):
        """Runs the job with extra oshrun options and settings; `under` goes before oshrun."""
        assert self.path(tree).exists(), f"build it first: make -C {tree} test-programs"
        command = [*under, OSHRUN, "-np", pes, *options, self.path(tree), *self.arguments]
        result = run(command, env=QUIET | self.env | (env or {}), timeout=timeout)
        if result.returncode == SKIPPED:
            pytest.skip(result.stdout.strip())
        return result

    def check(self, pes, warnings=0, **how):
        """Asserts that every PE ran to its end, with that many lines on stderr in all."""
        result = succeeded(self.run(pes, **how))
        reports = re.findall(r"^PE (\d+) passed [1-9]\d* checks$", result.stdout, re.MULTILINE)
        assert sorted(map(int, reports)) == list(range(pes)), result.stdout
        assert len(result.stderr.splitlines()) == warnings, result.stderr
        return result


PARTITIONS = {
    "SHMEM_SYMMETRIC_PARTITION2": "size=4M",
    "SHMEM_SYMMETRIC_PARTITION127": "size=64K",
}

THREADS = Program("threads")
# With --profile it reads exact counts, and without that it is refused them.
PROFILE = Program("profile")

# These are right with any number of PEs, over any transport.
PROGRAMS = (
    Program("setup"),
    Program("lifecycle"),
    Program("deprecated"),
    Program("heap"),
    Program("teams"),
    Program("contexts"),
    Program("batching"),
    Program("rma"),
    Program("signals"),
    Program("atomics"),
    Program("contention"),
    Program("waits"),
    Program("locks"),
    Program("ordering"),
    Program("barriers"),
    Program("collectives"),
    Program("collective_sizes"),
    Program("collective_sequences"),
    Program("rounding"),
    Program("std_complex"),
    Program("space_create"),
    Program("spaces"),
    Program("space_attach"),
    Program("partitions", env=PARTITIONS),
    Program("limits"),
    PROFILE,
    THREADS,
)

# The same checks through C11's generic forms and C++'s overloads, which only choose a routine.
SPELLINGS = tuple(
    Program(name, (spelling,))
    for name in ("rma", "signals", "atomics", "waits", "collectives")
    for spelling in ("generic", "overloaded")
)

# Takes exactly two PEs, and 4 GiB of memory for each.
HUGE = Program("huge")
