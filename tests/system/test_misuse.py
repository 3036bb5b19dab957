"""A wrong call gives one line with the routine and the cause, and never a crash."""

import re
import signal

import pytest

from harness import oshrun, run

MISTAKES = {
    "pe-too-high": ("shmem_long_p", "PE 4 is out of range; the job has PEs 0 to 3"),
    "pe-negative": ("shmem_getmem", "PE -1 is out of range"),
    "pe-outside-team": ("shmem_ctx_long_atomic_add", "the context's team has PEs 0 to 1"),
    "no-slice": ("shmem_long_atomic_fetch_add", "PE 0 owns no slice"),
    "stack": ("shmem_long_put", "not symmetric"),
    "private-heap": ("shmem_long_g", "not symmetric"),
    "null": ("shmem_long_p", "not symmetric"),
    "wild": ("shmem_long_p", "not symmetric"),
    "peer-pointer": ("shmem_long_p", "not symmetric"),
    "constant": ("shmem_long_p", "not symmetric"),
    "null-source": ("shmem_long_put", "buffer is NULL"),
    "past-end": ("shmem_putmem", "past the end of the space"),
    "local-past-end": ("shmem_getmem", "past the end of the space"),
    "local-stride-past-end": ("shmem_long_iput", "past the end of the space"),
    "scalar-past-end": ("shmem_long_p", "past the end of the space"),
    "count-wraps": ("shmem_long_get", "past the end"),
    "stride-past-end": ("shmem_long_iput", "past the end of the space"),
    "globals-past-end": ("shmem_getmem", "past the end of the program's global data"),
    "signal-private": ("shmem_long_put_signal", "not symmetric"),
    "signal-op": ("shmem_long_put_signal", "operation 9 is unknown"),
    "wait-private": ("shmem_long_wait_until", "not symmetric"),
    "comparison": ("shmem_long_test", "comparison 77 is unknown"),
    "reduce-private": ("shmem_long_sum_reduce", "not symmetric"),
    "broadcast-past-end": ("shmem_broadcastmem", "past the end"),
    "root": ("shmem_long_broadcast", "root 9 is out of range"),
    "active-set": ("shmem_barrier", "out of range"),
    "not-in-set": ("shmem_barrier", "not in the active set"),
    "lock-private": ("shmem_set_lock", "not symmetric"),
    "lock-twice": ("shmem_set_lock", "already holds"),
    "clear-unset": ("shmem_clear_lock", "is not set"),
    "double-free": ("shmem_free", "already freed"),
    "free-inside": ("shmem_free", "does not start a block"),
    "free-global": ("shmem_free", "not in any live space"),
    "free-other-space": ("shmem_space_free", "not in this space"),
    "realloc-freed": ("shmem_realloc", "already freed"),
    "dead-space": ("shmem_space_malloc", "space is destroyed"),
    "dead-space-put": ("shmem_char_p", "not symmetric"),
    "dead-team": ("shmem_team_sync", "team is destroyed"),
    "dead-ctx": ("shmem_ctx_long_p", "context is destroyed"),
    "invalid-ctx": ("shmem_ctx_long_p", "SHMEM_CTX_INVALID"),
}

TOO_EARLY = {
    "early-put": "shmem_long_p",
    "early-malloc": "shmem_malloc",
    "early-barrier": "shmem_barrier_all",
    "early-my-pe": "shmem_my_pe",
    "early-quiet": "shmem_quiet",
    "early-wait": "shmem_long_wait_until",
    "early-ctx-atomic": "shmem_ctx_long_atomic_inc",
    "early-active-set": "shmem_barrier",
}


def assert_one_line(result, pe, routine, cause):
    assert result.returncode == 1, result.stderr
    lines = [line for line in result.stderr.splitlines() if not line.startswith("oshrun:")]
    assert len(lines) == 1, result.stderr
    assert re.fullmatch(rf"strata: PE {pe}: {routine}: .+; .+", lines[0])
    assert cause in lines[0]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_mistake_on_one_pe(program, mistake):
    result = oshrun(4, program("misuse.c"), mistake)
    assert_one_line(result, 3, *MISTAKES[mistake])
    assert "oshrun" not in result.stderr


@pytest.mark.parametrize("mistake", ["pe-too-high", "double-free", "reduce-private"])
def test_the_same_mistake_on_every_pe_is_reported_once(program, mistake):
    result = oshrun(4, program("misuse.c"), mistake, "everywhere")
    assert_one_line(result, r"\d", *MISTAKES[mistake])


@pytest.mark.parametrize("mistake", TOO_EARLY)
def test_call_before_init(program, mistake):
    assert_one_line(run([program("misuse.c"), mistake]), 0, TOO_EARLY[mistake], "before shmem_init")


def test_call_before_init_on_every_pe_is_reported_once(program):
    result = oshrun(4, program("misuse.c"), "early-put")
    assert_one_line(result, 0, "shmem_long_p", "before shmem_init")


def test_call_after_finalize(program):
    result = oshrun(2, program("misuse.c"), "late-put")
    assert result.returncode == 1
    assert "strata: PE 0: shmem_long_p: called after shmem_finalize" in result.stderr


def test_splits_that_differ_are_refused(program):
    result = oshrun(3, program("misuse.c"), "split", "everywhere")
    assert_one_line(result, 1, "shmem_team_split_strided", "PE 2 asks for another split")


def test_a_store_past_the_end_of_a_slice_faults_before_it_reaches_the_next(program):
    result = oshrun(2, program("misuse.c"), "store-past-end", "everywhere")
    assert result.returncode == 128 + signal.SIGSEGV
