"""Users' programs, built against the ordinary library, work with the debugging tools: a correct one
draws no report, and a bug still does."""

import re
import shutil
from pathlib import Path

import pytest

from harness import TRANSPORTS, needs_simulator, oshrun, run, succeeded

USER = Path(__file__).parent / "programs/user.c"
VALGRIND = ["valgrind", "--quiet", "--error-exitcode=9", "--leak-check=full"]
VALGRIND += [f"--suppressions={Path(__file__).parent}/pmix.supp"]
GDB = ["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off"]


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not installed")


def sanitized(program, sanitizer):
    return program(USER, f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all")


def check_clean(result, pes):
    lines = succeeded(result).stdout.splitlines()
    assert sorted(lines) == [f"PE {pe} is right" for pe in range(pes)]
    assert result.stderr == ""


def check_reported(result, *phrases):
    assert result.returncode != 0
    for phrase in (*phrases, "user.c:"):
        assert phrase in result.stderr, result.stderr


@pytest.mark.parametrize("pes", [1, 3])
@pytest.mark.parametrize("sanitizer", ["address", "thread", "undefined"])
def test_a_sanitizer_passes_a_correct_program(program, sanitizer, pes):
    check_clean(oshrun(pes, sanitized(program, sanitizer)), pes)


@pytest.mark.parametrize("transport", TRANSPORTS)
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_runs_between_nodes(program, sanitizer, transport):
    options = ["--transport", transport, "--virtual-nodes", 2]
    env = {"TSAN_OPTIONS": "report_bugs=0"}
    check_clean(oshrun(2, *options, sanitized(program, sanitizer), env=env), 2)


@pytest.mark.parametrize(
    ("sanitizer", "bug", "phrases"),
    [
        ("address", "global-overflow", ["global-buffer-overflow", "'received'"]),
        ("address", "heap-overflow", ["heap-buffer-overflow"]),
        ("thread", "race", ["data race", "'racy'"]),
        ("undefined", "integer-overflow", ["signed integer overflow"]),
    ],
)
def test_a_sanitizer_reports_a_bug(program, sanitizer, bug, phrases):
    check_reported(oshrun(2, sanitized(program, sanitizer), bug), *phrases)


@needs("valgrind")
def test_valgrind_passes_a_correct_program(program):
    check_clean(oshrun(2, *VALGRIND, program(USER)), 2)


@needs("valgrind")
@pytest.mark.parametrize("transport", [*TRANSPORTS, pytest.param("fpga", marks=needs_simulator)])
def test_valgrind_passes_it_between_nodes(program, transport):
    valgrind = [*VALGRIND, "--leak-check=no"]  # the network libraries keep some memory
    result = oshrun(2, "--transport", transport, *valgrind, program(USER), timeout=300)
    assert succeeded(result).stdout.count("is right") == 2


@needs("valgrind")
def test_valgrind_reports_a_bug(program):
    check_reported(oshrun(2, *VALGRIND, program(USER), "heap-overflow"), "Invalid write of size 4")


def gdb(*commands):
    return [*GDB, *(word for command in commands for word in ("-ex", command)), "--args"]


@needs("gdb")
def test_gdb_stops_each_pe_and_shows_what_another_put(program):
    debugger = gdb("break report", "run", "print received", "continue")
    output = succeeded(oshrun(2, *debugger, program(USER, "-O0"))).stdout
    assert output.count("= {1, 2, 3, 4, 5}") == 2, output
    assert output.count("is right") == 2 and output.count("exited normally") == 2, output


@needs("gdb")
def test_gdb_shows_where_a_pe_crashed(program):
    result = run([*gdb("run", "backtrace"), program(USER, "-O0"), "crash"])
    assert "SIGABRT" in result.stdout
    assert re.search(r"in commit_bug .*user\.c:\d+", result.stdout), result.stdout
