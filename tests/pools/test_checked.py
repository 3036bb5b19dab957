"""Checked mode knows the blocks that a named space brings from an earlier job."""

import pytest

from harness import succeeded
from pools.pool import Pool, build

CHECK = ["--check"]


@pytest.mark.parametrize("flat", ["", "flat"])
@pytest.mark.parametrize("coherence", ["hardware", "software"])
def test_kept_blocks_are_neither_strays_nor_leaks(tmp_path, program, coherence, flat):
    pool = Pool.create(tmp_path / "pool", "8M", "--coherence", coherence)
    tenant = build(program, "tenant.c")
    for steps in ("fill 1 persist", "verify 1 used 8000 destroy"):
        result = pool.job(tenant, f"{flat} open kept 65536 {steps}", 2, CHECK)
        assert succeeded(result).stderr == ""

    whole_slice = pool.job(tenant, f"{flat} open kept 65536 blank", 2, CHECK)
    assert "bytes 0 to 65535 of the 8000-byte block from shmem_space_create" in whole_slice.stderr


def test_a_flat_space_draws_no_complaint(tmp_path, program):
    result = Pool.create(tmp_path / "pool", "8M").job(build(program, "flat.c"), "", 3, CHECK)
    assert all(line.endswith("never freed") for line in succeeded(result).stderr.splitlines())
