"""What a job says when an allocation does not fit."""

import re

import pytest

from harness import oshrun, succeeded

SIZES = {"SHMEM_SYMMETRIC_SIZE": "4M", "SHMEM_SYMMETRIC_PARTITION7": "size=64K"}

REASONS = {
    "heap": "shmem_malloc: 2 MiB does not fit in the default heap, whose largest free block is "
    "1 MiB (3 MiB of 4 MiB is in use); free some, or raise SHMEM_SYMMETRIC_SIZE to 6M",
    "barely": "shmem_calloc: 4 MiB (4194305 bytes) does not fit in the default heap, whose largest "
    "free block is 4 MiB (0 bytes of 4 MiB is in use); raise SHMEM_SYMMETRIC_SIZE to 5M",
    "holes": "shmem_realloc: 3 MiB does not fit in the default heap, whose largest free block is "
    "1 MiB (2 MiB of 4 MiB is in use); free some, or raise SHMEM_SYMMETRIC_SIZE to 7M",
    "aligned": "shmem_align: 1 KiB aligned to 4 MiB does not fit in the default heap, whose "
    "largest free block is 3.9 MiB (16 bytes of 4 MiB is in use); free some, or raise "
    "SHMEM_SYMMETRIC_SIZE to 5M",
    "negative": "shmem_malloc: 15.9 EiB does not fit in the default heap, whose largest free block "
    "is 4 MiB (0 bytes of 4 MiB is in use); check how the size was computed",
    "partition": "shmem_partition_malloc: 100 KiB does not fit in partition 7, whose largest free "
    "block is 64 KiB (0 bytes of 64 KiB is in use); raise SHMEM_SYMMETRIC_PARTITION7 to size=100K",
}


@pytest.fixture
def full(program):
    return lambda *arguments, env=SIZES: oshrun(3, program("full.c"), *arguments, env=env)


@pytest.mark.parametrize("scenario", REASONS)
def test_one_warning_and_advice_that_works(full, scenario):
    result = succeeded(full(scenario))
    assert result.stderr == f"strata: PE 0: warning: {REASONS[scenario]}\n"
    assert result.stdout == REASONS[scenario].partition(": ")[2] + "\n"
    if advice := re.search(r"raise (\w+) to (\S+)", result.stderr):
        followed = full(scenario, env=SIZES | {advice[1]: advice[2]})
        assert (followed.returncode, followed.stderr) == (9, "")  # no allocation failed


@pytest.mark.parametrize(
    ("env", "setting"),
    [
        ({"SHMEM_SYMMETRIC_PARTITION1": "size=4M"}, "SHMEM_SYMMETRIC_PARTITION1 to size=6M"),
        ({"SHMEM_SYMMETRIC_PARTITION0": "size=4M"}, "SHMEM_SYMMETRIC_PARTITION0 to size=6M"),
        (SIZES | {"SHMEM_SYMMETRIC_PARTITION1": "size=1M"}, "SHMEM_SYMMETRIC_SIZE to 6M"),
    ],
)
def test_default_heap_names_the_setting_that_sized_it(full, env, setting):
    assert succeeded(full("heap", env=env)).stderr.endswith(f"raise {setting}\n")


def test_created_space_is_spoken_for_by_its_first_member(full):
    assert re.fullmatch(
        r"strata: PE 1: warning: shmem_space_malloc: 2 MiB does not fit in the 1 MiB space with "
        r"handle 0x\w+, whose largest free block is 1 MiB \(0 bytes of 1 MiB is in use\); create "
        r"the space with a size of 2M\n",
        succeeded(full("space")).stderr,
    )


def test_probing_draws_a_few_lines_or_none(full):
    spaces = re.findall(r"does not fit in (.*?)(?: with|,)", succeeded(full("probe")).stderr)
    assert spaces == ["the default heap", *["the 1 MiB space"] * 4, "partition 7"]
    assert succeeded(full("probe", env=SIZES | {"SHMEM_WARN_WHEN_FULL": "0"})).stderr == ""


@pytest.mark.parametrize("ending", ["return", "global_exit"])
def test_program_that_fails_is_told_of_the_last_failure(full, ending):
    result = full("probe", ending)
    assert result.returncode == 3
    assert result.stderr.splitlines()[-1].startswith(
        "strata: PE 0: warning: shmem_malloc: at the last call that returned NULL, 123 bytes does "
    )
    assert len(full("heap", ending).stderr.splitlines()) == 1
