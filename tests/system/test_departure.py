"""A PE that ends while others wait for it ends the job; one that merely ends first does not."""

import pytest

from harness import needs_transport, oshrun, succeeded

LAYOUTS = [
    pytest.param((), id="one-node"),
    pytest.param(("--transport", "ucx"), id="ucx", marks=needs_transport("ucx")),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("how", "others"),
    [
        *(("return", others) for others in ("barrier", "active-set", "lock", "wait", "wait-any")),
        *(("return", others) for others in ("test", "test-lock", "thread")),
        ("finalize", "reduce"),
        ("start_pes", "wait"),
    ],
)
def test_waiting_for_a_pe_that_has_ended_names_it(program, layout, how, others):
    result = oshrun(3, *layout, program("departure.c"), how, others, timeout=30)
    assert result.returncode == 1
    lines = result.stderr.splitlines()
    assert lines and all("PE 2 has" in line for line in lines), result.stderr
    assert layout or len(lines) == 1


def test_the_job_takes_the_status_of_the_pe_that_left(program):
    assert oshrun(3, program("departure.c"), "start_pes-3", "barrier").returncode == 3


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("how", ["return", "start_pes", "finalize"])
def test_a_pe_that_ends_first_stays_reachable(program, layout, how):
    result = succeeded(oshrun(3, *layout, program("departure.c"), how, "slow"))
    assert (result.stdout, result.stderr) == ("read 42\n", "")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_exit_handler_may_still_use_the_library(program, layout):
    assert succeeded(oshrun(3, *layout, program("departure.c"), "atexit", "none")).stderr == ""


def test_implicit_finalize_keeps_the_status(program):
    assert oshrun(3, program("departure.c"), "start_pes-3", "none").returncode == 3


@pytest.mark.parametrize("layout", LAYOUTS)
def test_global_exit_flushes_the_files_of_every_pe(program, layout, tmp_path):
    result = oshrun(3, *layout, program("departure.c"), "global_exit", "wait", tmp_path)
    assert (result.returncode, result.stderr) == (5, "")
    assert [(tmp_path / str(pe)).read_text() for pe in range(3)] == [
        f"from PE {pe}" for pe in range(3)
    ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_global_exit_in_a_forked_child_ends_only_the_child(program, layout):
    result = succeeded(oshrun(2, *layout, program("departure.c"), "finalize", "child", timeout=30))
    assert (result.stdout, result.stderr) == ("child 5, read 42\n", "")


def test_a_wait_that_the_pes_own_thread_ends_is_no_deadlock(program):
    assert succeeded(oshrun(2, program("departure.c"), "finalize", "thread-sets")).stderr == ""


def test_a_thread_that_starts_during_init_is_the_programs(program):
    assert succeeded(oshrun(2, program("thread_during_init.c"))).stderr == ""


def test_finalizing_from_an_exit_handler_keeps_the_status(program):
    assert oshrun(2, program("departure.c"), "plain-atexit-3", "barrier").returncode == 3


def test_an_exit_handler_after_global_exit_releases_no_barrier(program):
    result = oshrun(3, program("departure.c"), "atexit-global_exit", "pass")
    assert (result.returncode, result.stdout) == (5, "")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_exit_handler_can_still_reach_other_pes(program, layout):
    result = succeeded(oshrun(2, *layout, program("departure.c"), "reads", "none", timeout=30))
    assert result.stdout == "read 42\n"
