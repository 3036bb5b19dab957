"""Global data moves to shared memory whole, however the program is linked or behaves."""

import platform
import signal

import pytest

from harness import oshrun, succeeded

ON_X86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="an x86-64 code model")


def assert_whole(result, pes=2):
    assert (succeeded(result).stdout, result.stderr) == ("ok\n" * pes, "")


@pytest.mark.parametrize(
    "flags",
    [
        ("-fPIE", "-pie"),
        ("-fno-PIE", "-no-pie"),
        ("-Wl,-z,relro,-z,now",),
        ("-Wl,-z,norelro",),
        ("-Wl,-z,max-page-size=0x200000",),
        ("-fuse-ld=gold",),
        pytest.param(("-mcmodel=medium",), marks=ON_X86),
    ],
    ids=" ".join,
)
def test_every_way_of_linking(program, flags):
    assert_whole(oshrun(2, program("globals.c", *flags)))


@pytest.mark.parametrize("strain", ["fork", "again", "late", "closes"])
def test_data_survives(program, strain):
    assert_whole(oshrun(2, program("globals.c"), strain))


@pytest.mark.parametrize("strain", ["masked-thread", "late-thread"])
def test_a_thread_that_is_already_running_loses_no_write(program, strain):
    for _ in range(2):
        assert_whole(oshrun(2, program("globals.c"), strain))


def test_a_program_that_a_pe_starts_is_a_job_of_its_own(program):
    assert_whole(oshrun(2, program("globals.c"), "spawns"), 4)


def test_the_programs_own_fault_still_kills_it(program):
    result = oshrun(1, program("globals.c"), "late-thread", "crash")
    assert result.returncode == 128 + signal.SIGSEGV


def test_a_pie_starts_500_times_at_random_addresses(program):
    for _ in range(100):
        assert_whole(oshrun(5, program("globals.c", "-fPIE", "-pie")), 5)


def test_different_executables_are_refused(program):
    first, second = program("globals.c"), program("departure.c")
    choose = f'[ "$PMIX_RANK" = 0 ] && exec {first} || exec {second} return none'
    result = oshrun(2, "sh", "-c", choose)
    assert result.returncode == 1
    assert result.stderr.count("laid out differently") == 1
