"""The environment variables, as people set them."""

import json
import re

import pytest

from harness import OSHRUN, PREFIX, oshrun, run, succeeded
from unit.machines import MACHINES

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
DEFAULT_HEAP = -1
DDR, HBM = 1, 2


@pytest.fixture
def start(program):
    return lambda pes=3, **env: oshrun(pes, program("heaps.c"), env=env)


def heaps(result):
    """Size, kind and page size by partition."""
    found = re.findall(r"^heap (-?\d+): (\d+) (\d+) (\d+)$", succeeded(result).stdout, re.MULTILINE)
    return {int(id): tuple(map(int, rest)) for id, *rest in found}


def one_line(result):
    lines = result.stderr.splitlines()
    assert len(lines) == 1, result.stderr
    return lines[0]


@pytest.mark.parametrize(
    ("env", "size"),
    [
        ({}, 4 * GIB),
        ({"SHMEM_SYMMETRIC_SIZE": "1.5G"}, 3 * GIB // 2),
        ({"SHMEM_SYMMETRIC_SIZE": ' "64 MB"\r'}, 64 * MIB),
        ({"SHMEM_SYMMETRIC_SIZE": "0"}, 4 * KIB),
        ({"SHMEM_SYMMETRIC_SIZE": ""}, 4 * GIB),
        ({"SHMEM_SYMMETRIC_HEAP_SIZE": "2m"}, 2 * MIB),
        ({"SMA_SYMMETRIC_SIZE": "3m"}, 3 * MIB),
        ({"SMA_SYMMETRIC_SIZE": "3m", "SHMEM_SYMMETRIC_SIZE": "1m"}, MIB),
        ({"SHMEM_SYMMETRIC_PARTITION1": "size=8M", "SHMEM_SYMMETRIC_SIZE": "1m"}, 8 * MIB),
        ({"SMA_SYMMETRIC_PARTITION0": "size=8M", "SHMEM_SYMMETRIC_SIZE": "9m"}, 9 * MIB),
    ],
    ids=str,
)
def test_size_of_the_default_heap(start, env, size):
    result = start(**env)
    assert heaps(result)[DEFAULT_HEAP][0] == size
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("SHMEM_SYMMETRIC_SIZE", "banana", '"banana"'),
        ("SMA_SYMMETRIC_SIZE", "-1G", '"-1G"'),
        ("SHMEM_SYMMETRIC_SIZE", "1,5G", '"1,5G"'),
        ("SHMEM_SYMMETRIC_SIZE", "100000T", "address space"),
        ("SHMEM_SYMMETRIC_SIZE", "%s%n\n\x1b[2J", '"%s%n??[2J"'),
        ("SHMEM_SYMMETRIC_PARTITION2", "size=1,5G", '"size=1,5G"'),
        ("SHMEM_SYMMETRIC_PARTITION130", "size=1G", "0 to 127"),
        ("SHMEM_SYMMETRIC_PARTITION", "size=1G", "0 to 127"),
        ("SHMEM_SYMMETRIC_PARTITION2", "size=1M:kind=hbm:policy=mandatory", "no HBM"),
        ("SHMEM_SYMMETRIC_PARTITION2", "size=1M:kind=fam", "FAM"),
        ("SHMEM_SYMMETRIC_PARTITION2", "size=20T:kind=ddr", "is free"),
        ("SHMEM_MEMORY_KINDS", "hbm=two", '"hbm=two"'),
        ("SHMEM_TRANSPORT", "pigeon", "auto, shm, ucx, ofi"),
        ("SHMEM_VIRTUAL_NODES", "0", "from 1"),
        ("SHMEM_NETWORK_OFFLOAD", "most", "none|rma|all"),
        ("SHMEM_WAIT_POLICY", "busy", "auto|spin|yield"),
        ("SHMEM_PEER_TIMEOUT", "soon", "seconds"),
    ],
)
def test_a_bad_value_stops_the_job_with_one_message(start, name, value, shown):
    result = start(**{name: value})
    assert (result.returncode, result.stdout) == (1, "")
    assert f"{name}: " in one_line(result) and shown in result.stderr


def test_pes_that_disagree_on_partitions_are_refused(program):
    script = f"SHMEM_SYMMETRIC_PARTITION2=size=1${{PMIX_RANK}}M exec {program('heaps.c')}"
    result = oshrun(3, "sh", "-c", script)
    assert result.returncode == 1
    assert "disagree" in one_line(result)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("SHMEM_SYMETRIC_SIZE", "SHMEM_SYMMETRIC_SIZE"),
        ("SHMEM_DEBGU", "SHMEM_DEBUG"),
        ("SHMEM_info", "SHMEM_INFO"),
        ("SHEMM_VERSION", "SHMEM_VERSION"),
        ("SMA_INFOS", "SMA_INFO"),
        ("SHMEM_SYMMETRIC_PARTITON12", "SHMEM_SYMMETRIC_PARTITION12"),
        ("SHMEM_SYMMETRIC_PARTITION_2", "SHMEM_SYMMETRIC_PARTITION2"),
    ],
)
def test_a_typo_draws_one_suggestion(start, typed, meant):
    line = one_line(succeeded(start(**{typed: "1"})))
    assert typed in line and f"did you mean {meant}?" in line


def test_other_libraries_variables_draw_nothing(start):
    result = start(SHMEM_OFI_PROVIDER="tcp", SHMEM_HOME="/opt", SHMEM_CC="cc", DMA_DEBUG="1")
    assert succeeded(result).stderr == ""


@pytest.mark.parametrize("name", ["SHMEM_VERSION", "SMA_VERSION"])
def test_version_is_printed_once(start, name):
    assert succeeded(start(**{name: ""})).stdout.count("(OpenSHMEM 1.6)") == 1


def test_info_describes_the_settings_and_the_heaps(start):
    out = succeeded(start(SHMEM_INFO="yes", SHMEM_SYMMETRIC_PARTITION5="size=3M")).stdout
    assert out.count("SHMEM_SYMMETRIC_SIZE=") == 1
    assert "partition 1 (the default heap): 4 GiB in DDR" in out
    assert "partition 5: 3 MiB" in out


def test_debug_can_be_turned_on_and_off(start):
    assert "debug: transport shm" in succeeded(start(SHMEM_DEBUG="1")).stderr
    assert succeeded(start(SHMEM_DEBUG="0")).stderr == ""


@pytest.mark.parametrize(
    ("policy", "warnings"), [("default", 1), ("interleaved", 1), ("preferred", 0)]
)
@pytest.mark.parametrize("wish", ["kind=cxl", "numa=900", "pgsize=8K"])
def test_a_substitute_is_taken_by_policy(start, wish, policy, warnings):
    result = start(SHMEM_SYMMETRIC_PARTITION2=f"size=1M:{wish}:policy={policy}")
    assert heaps(result)[2][:2] == (MIB, DDR)
    assert result.stderr.count("SHMEM_SYMMETRIC_PARTITION2") == warnings


def test_memory_kinds_names_nodes(start):
    result = start(
        SHMEM_MEMORY_KINDS="cxl=900,901-903:HBM=0",
        SHMEM_SYMMETRIC_PARTITION2="size=1M:kind=hbm:policy=mandatory",
    )
    assert heaps(result)[2][:2] == (MIB, HBM)


def test_huge_pages_are_used_where_the_system_has_them(start):
    pages = json.loads(succeeded(run([PREFIX / "bin/oshinfo", "--json"])).stdout)["huge_pages"]
    result = start(SHMEM_SYMMETRIC_PARTITION2="size=3M:pgsize=2M:policy=mandatory")
    # Whether the kernel can make transparent pages depends on how fragmented its memory is.
    if pages["free_2m_pages"] >= 6 or (pages["transparent"] and result.returncode == 0):
        assert heaps(result)[2] == (3 * MIB, DDR, 2 * MIB)
    else:
        assert result.returncode == 1 and "huge pages" in one_line(result)


def test_huge_pages_that_are_gone_by_the_commit_get_a_substitute(start, tmp_path):
    # The description promises 1 GiB pages that this machine does not have, as a cgroup would.
    MACHINES["laptop"].write(tmp_path)
    for folder in ("sys/kernel/mm", "sys/devices/system/node/node0"):
        pool = tmp_path / folder / "hugepages/hugepages-1048576kB"
        pool.mkdir(parents=True)
        (pool / "free_hugepages").write_text("8\n")
        (pool / "resv_hugepages").write_text("0\n")
    wish = "size=3M:pgsize=1G:policy=preferred"
    result = start(1, HWLOC_FSROOT=str(tmp_path), SHMEM_SYMMETRIC_PARTITION2=wish)
    assert heaps(result)[2][:2] == (3 * MIB, DDR)


@pytest.mark.parametrize(
    ("limit", "remedy"), [("-v 3000000", "ulimit -v"), ("-f 100000", "ulimit -f")]
)
def test_a_resource_limit_is_named(program, limit, remedy):
    result = run(["sh", "-c", f"ulimit {limit}; exec {OSHRUN} -np 2 {program('heaps.c')}"])
    assert result.returncode == 1
    assert remedy in one_line(result)


def test_a_launcher_without_pmix_is_refused(program):
    result = run([program("heaps.c")], env={"SLURM_STEP_NUM_TASKS": "4"})
    assert result.returncode == 1
    assert "--mpi=pmix" in one_line(result)
