"""The program that the compiler and packaging tests build, and the check that it is right."""

from harness import OSHRUN, SOURCE, run, succeeded

RING = SOURCE / "tests/system/programs/build_ring.c"


def check_ring(*command, oshrun=OSHRUN, **options):
    result = succeeded(run([oshrun, "-np", 2, *command], **options))
    lines = sorted(result.stdout.splitlines())
    assert [line.rpartition(": ")[2] for line in lines] == ["PE 0 got 2", "PE 1 got 0"]
    assert all(line.startswith("Strata SHMEM") for line in lines)
