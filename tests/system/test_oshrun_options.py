"""oshrun's command line, the program that it finds, and what a PE starts with."""

import os

import pytest
from launching import refused, script

from harness import OSHRUN, oshrun, run, succeeded

RANK = ["sh", "-c", "echo $PMIX_RANK"]


@pytest.mark.parametrize("option", ["--help", "-h"])
def test_help(option):
    assert "-np" in succeeded(run([OSHRUN, option])).stdout


def test_version():
    assert succeeded(run([OSHRUN, "--version"])).stdout.startswith("oshrun (Strata SHMEM) ")


@pytest.mark.parametrize(
    "options",
    ["-np 3", "-n 3", "--np 3", "--np=3", "-n3", "-np3", "-np 3 --"]
    + ["--oversubscribe --allow-run-as-root -np 3"],
)
def test_spellings_of_the_count(options):
    result = succeeded(run([OSHRUN, *options.split(), *RANK]))
    assert sorted(result.stdout.split()) == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "no program"),
        ("-np 2", "no program"),
        ("-np", "needs a value"),
        ("-np 0 true", "'0'"),
        ("-np -1 true", "'-1'"),
        ("-np 2x true", "'2x'"),
        ("-np 4294967298 true", "'4294967298'"),
        ("-np 257 true", "at most 256"),
        ("--frobnicate true", "--frobnicate"),
        ("--tag-output=no true", "takes no value"),
        ("--bind-to moon true", "'moon'"),
        ("--timeout soon true", "'soon'"),
        ("--timeout nan true", "'nan'"),
        ("--timeout -1 true", "'-1'"),
        ("--virtual-nodes 0 true", "'0'"),
        ("-x =1 true", "'=1'"),
        ("--check=0 true", "takes no value"),
        ("--profile= true", "needs a file"),
        ("--profile run.html true", "--profile=run.html"),
    ],
)
def test_bad_options(arguments, complaint):
    refused(run([OSHRUN, *arguments.split()]), 2, "oshrun: ", complaint)


def test_a_refusal_is_one_line_whatever_was_typed():
    result = run([OSHRUN, "--bind-to", "core\n\x1b[31m", "true"])
    assert result.stderr == "oshrun: --bind-to needs share, core or none, not 'core??[31m'\n"


def test_a_program_that_cannot_run_is_named_in_one_line(tmp_path):
    script = tmp_path / "two\nlines"
    script.write_text("#!/no/interpreter\n")
    script.chmod(0o755)
    (line,) = oshrun(1, script).stderr.splitlines()
    assert line.startswith(f"oshrun: cannot run '{tmp_path}/two?lines'")


def test_arguments_after_the_program_are_its_own():
    words = ["-np", "--help", "", "two words", "$HOME", ":", "é"]
    assert succeeded(oshrun(1, "printf", "%s\n", *words)).stdout.splitlines() == words


def test_variables_reach_every_pe():
    options = ["-x", "A=b=c d", "-x", "KEPT", "-x", "EMPTY=", "-x", "ABSENT"]
    options += ["--transport", "ucx", "--virtual-nodes=2"]
    echo = 'echo "$A|$KEPT|${EMPTY-no}|${ABSENT-no}|$SHMEM_TRANSPORT|$SHMEM_VIRTUAL_NODES|$OTHER"'
    result = oshrun(2, *options, "sh", "-c", echo, env={"KEPT": "k", "OTHER": "o"})
    assert succeeded(result).stdout == "b=c d|k||no|ucx|2|o\n" * 2


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("--check", "1|"),
        ("--profile", "|1"),
        ("--profile=my run.html", "|my run.html"),
        ("--profile=off", "|./off"),
        ("--profile=~/run", "|/home/me/run"),
    ],
)
def test_options_of_the_debugging_tools_become_variables(option, expected):
    echo = 'echo "$SHMEM_CHECK|$SHMEM_PROFILE"'
    result = oshrun(2, option, "sh", "-c", echo, env={"HOME": "/home/me"})
    assert succeeded(result).stdout == f"{expected}\n" * 2


def test_program_in_the_current_folder_needs_no_path(tmp_path):
    script(tmp_path / "mine", "echo here")
    assert succeeded(oshrun(2, "mine", cwd=tmp_path)).stdout == "here\n" * 2


@pytest.mark.parametrize(
    ("name", "status", "complaint"),
    [
        ("absent", 127, "not on PATH"),
        ("./absent", 127, "No such file"),
        ("./plain.c", 126, "not executable"),
        ("./", 126, "folder"),
        ("./crlf", 127, "interpreter"),
        ("./junk", 126, "format"),
    ],
)
def test_program_that_cannot_run_draws_one_message(tmp_path, name, status, complaint):
    (tmp_path / "plain.c").touch()
    script(tmp_path / "crlf", "").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    script(tmp_path / "junk", "").write_bytes(b"\x7fELF junk")
    refused(oshrun(8, name, cwd=tmp_path), status, name, complaint)


def state_in(output):
    """Leaves out signals 32 and 33, which are glibc's own, and ignored under `make`."""
    rows = [line.split() for line in output.splitlines()]
    return sorted([row[0], *(int(mask, 16) & ~(3 << 31) for mask in row[1:])] for row in rows)


def test_pe_starts_as_the_program_would_alone_but_for_sigquit():
    probe = "grep -E 'Sig(Blk|Ign)' /proc/self/status; ulimit -Sn; ls /proc/self/fd"
    setup = 'trap "" HUP; ulimit -Sn 500; exec 7</dev/null; exec "$@"'
    alone = succeeded(run(["sh", "-c", f'trap "" QUIT; {setup}', "-", "sh", "-c", probe]))
    job = succeeded(run(["sh", "-c", setup, "-", OSHRUN, "-np", 2, "sh", "-c", probe]))
    assert state_in(job.stdout) == state_in(alone.stdout * 2)


def test_too_low_a_file_limit_is_refused():
    result = run(["sh", "-c", 'ulimit -n 64; exec "$0" -np 64 true', OSHRUN])
    refused(result, 1, "ulimit -n")


def masks(*options, prefix=()):
    """The processors that the kernel allows each PE, in the order of the PEs."""
    report = "import os; print(os.environ['PMIX_RANK'], *os.sched_getaffinity(0))"
    result = succeeded(run([*prefix, OSHRUN, *options, "/usr/bin/python3", "-Sc", report]))
    rows = sorted([int(word) for word in line.split()] for line in result.stdout.splitlines())
    return [set(row[1:]) for row in rows]


def test_pes_divide_the_callers_processors():
    allowed = os.sched_getaffinity(0)
    if len(allowed) < 2:
        pytest.skip("needs two processors")
    first, second = masks("-np", 2)
    assert first | second == allowed and not first & second
    assert masks("-np", 2, "--bind-to", "none") == [allowed] * 2


@pytest.mark.parametrize("binding", ["share", "core", "none"])
def test_binding_stays_inside_the_callers_mask(binding):
    last = max(os.sched_getaffinity(0))
    assert masks("-np", 2, "--bind-to", binding, prefix=["taskset", "-c", last]) == [{last}] * 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-np 1", "0-7"),
        ("-np 2", "0-3 4-7"),
        ("-np 3", "0-1 2-3 4-7"),
        ("", "0-1 2-3 4-5 6-7"),
        ("-np 8", "0 1 2 3 4 5 6 7"),
        ("-np 9", "0-7 " * 9),
        ("-np 2 --bind-to core", "0-1 2-3"),
        ("-np 5 --bind-to core", "0-1 2-3 4-5 6-7 0-1"),
    ],
)
def test_binding_on_two_sockets_with_hardware_threads(options, expected):
    machine = {"HWLOC_SYNTHETIC": "package:2 core:2 pu:2"}
    result = succeeded(run([OSHRUN, "--report-bindings", *options.split(), "true"], env=machine))
    assert [line.split()[-1] for line in result.stderr.splitlines()] == expected.split()
