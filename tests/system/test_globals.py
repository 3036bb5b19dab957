"""Global data moves to shared memory whole, however the program is linked or behaves."""

import signal

import pytest

from harness import oshrun, succeeded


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
    ],
    ids=" ".join,
)
def test_every_way_of_linking(program, flags):
    assert_whole(oshrun(2, program("globals.c", *flags)))


@pytest.mark.parametrize("strain", ["fork", "again"])
def test_data_survives(program, strain):
    assert_whole(oshrun(2, program("globals.c"), strain))


def test_a_thread_that_is_already_running_loses_no_write(program):
    for _ in range(3):
        assert_whole(oshrun(2, program("globals.c"), "thread"))


def test_the_programs_own_fault_still_kills_it(program):
    result = oshrun(1, program("globals.c"), "thread", "crash")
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
