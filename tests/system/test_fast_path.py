"""The length of the on-node fast path, in instructions, which no load on the machine can change."""

import platform
import re
import shutil

import pytest

from harness import BUILD, oshrun, succeeded

CALLS = 1000
LIMIT = 20


def is_optimised():
    flags = re.search(r"^CFLAGS = (.*)$", (BUILD / "Makefile").read_text(), re.MULTILINE)[1]
    return re.search(r"-O[23]\b", flags) and "-fsanitize" not in flags


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the limit is for x86-64")
def test_a_put_on_the_node_takes_at_most_20_instructions(program, tmp_path):
    if not is_optimised():
        pytest.skip("the limit is for a library built with -O2 or -O3")
    callgrind = [
        *("valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={tmp_path}/%p"),
        "--toggle-collect=*shmem_long_p",
    ]
    succeeded(
        oshrun(2, *callgrind, program("counted.c"), CALLS, env={"SHMEM_SYMMETRIC_SIZE": "1M"})
    )
    counts = [
        int(re.search(r"^(?:summary|totals): (\d+)", profile.read_text(), re.MULTILINE)[1])
        for profile in tmp_path.iterdir()
    ]
    assert len(counts) == 2
    for count in counts:
        assert CALLS < count <= LIMIT * CALLS, f"{count / CALLS} instructions for each put"
