"""libFuzzer, with ASan and UBSan, on the pool reader and the settings parsers. The suite makes a
fixed number of runs from a fixed seed; STRATA_FUZZ_SECONDS asks for a longer, fresh search."""

import os
import re
import shutil
import struct

import pytest

from harness import BUILD, SOURCE, run, succeeded
from pools.pool import Pool

SECONDS = int(os.environ.get("STRATA_FUZZ_SECONDS", 0))
BASE = ["src/base/message.c", "src/base/system.c", "src/base/text.c"]

SETTINGS = [
    "SHMEM_SYMMETRIC_SIZE=1.5GiB\nSMA_DEBUG=1\nSHMEM_VIRTUAL_NODES=2\nSHMEM_PEER_TIMEOUT=60",
    "SHMEM_SYMMETRIC_PARTITION1='size=3.1M:pgsize=2M:kind=hbm,policy=interleaved:numa=3'",
    "SMA_SYMMETRIC_PARTITION127=size=1e3k:kind=fam:pool=/a:b\nSHMEM_FAM_POOL=/dev/dax0.0",
    "SHMEM_MEMORY_KINDS=hbm=0,2-3:cxl=4\nSHMEM_NETWORK_OFFLOAD=rma\nSHMEM_TRANSPOTR=ucx",
]


def fuzz(folder, target, sources, seeds, runs, flags=(), env=None):
    """Returns the edges covered."""
    if not shutil.which("clang"):
        pytest.skip("libFuzzer needs clang")
    program, corpus = folder / target, folder / "corpus"
    command = "clang -std=c11 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all"
    includes = ["-D_GNU_SOURCE", "-Iinclude", "-Isrc", "-I.", f"-I{BUILD}"]
    files = [f"tests/pools/fuzz/{target}.c", *BASE, *sources]
    succeeded(
        run([*command.split(), *includes, *files, *flags, "-o", program], cwd=SOURCE, timeout=600)
    )
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    length = [f"-max_total_time={SECONDS}"] if SECONDS else [f"-runs={runs}", "-seed=1"]
    options = ["-max_len=300", "-close_fd_mask=3", "-timeout=60", *length]
    result = succeeded(run([program, *options, corpus], env=env, cwd=folder, timeout=SECONDS + 600))
    return int(re.search(r"DONE +cov: (\d+)", result.stderr)[1])


def test_the_pool_reader(tmp_path, tenant):
    pool = Pool.create(tmp_path / "sound", "1M", "--spaces", 7)
    pool.job(tenant, "open a 65536 blocks 3 fill 1 destroy flat open b 4096 open - 4096 crash")
    sources = [*SOURCE.glob("spaces/pool/*.c"), "spaces/allocator.c", "src/tools/oshpool/list.c"]
    sources += ["src/tools/common/json_string.c", "src/base/utf8.c"]
    seeds = [
        struct.pack("<BBBHQ", 0, area, 0, offset, 1)
        for area in range(8)
        for offset in range(0, 96, 8)
    ]
    assert (
        fuzz(tmp_path, "pool", sources, seeds, 1500, env={"STRATA_FUZZ_POOL": str(pool.path)}) > 500
    )


def test_the_settings_parsers(tmp_path):
    sources = ["src/base/settings.c", "spaces/config.c", "spaces/partitions.c", "spaces/classify.c"]
    flags = succeeded(run(["pkg-config", "--cflags", "--libs", "hwloc", "numa"])).stdout.split()
    # What those call, but does no parsing, comes from the build.
    flags = [BUILD / ".libs/libstrata.a", *flags]
    assert fuzz(tmp_path, "settings", sources, map(str.encode, SETTINGS), 20000, flags) > 300
