"""Whole programs on three hosts, under mpirun and through oshrun."""

import re
import shutil
from pathlib import Path

import pytest

from api.programs import PROGRAMS
from harness import BUILD, OSHRUN, run, succeeded
from hosts.cluster import MPIRUN, NAMES, mpirun, oshrun
from hosts.jobs import TRANSPORTS, messages, require

BFS = [BUILD / "examples/bfs/bfs", "--scale", 12, "--repeat", 1]
API = {program.name: program for program in PROGRAMS}

# The slots of each host, mpirun's mapping, and the PEs that each host then has.
PLACEMENTS = {
    "block": ((2, 2, 2), "slot", [[0, 1], [2, 3], [4, 5]]),
    "round-robin": ((2, 2, 2), "node", [[0, 3], [1, 4], [2, 5]]),
    "uneven": ((3, 1, 2), "node", [[0, 3, 5], [1], [2, 4]]),
}


def placed(placement, *command, variables=None):
    slots, map_by, _ = PLACEMENTS[placement]
    return mpirun(slots, *command, map_by=map_by, variables=variables)


def rows(result):
    return sorted(line.split("|") for line in succeeded(result).stdout.splitlines())


@pytest.fixture(scope="module")
def distances_on_one_pe(tmp_path_factory):
    path = tmp_path_factory.mktemp("bfs") / "distances"
    succeeded(run([*BFS, "--distances", path]))
    return sorted(path.read_text().splitlines())


@pytest.mark.parametrize("placement", PLACEMENTS)
def test_pes_share_memory_with_their_own_host_only(cluster, hosts_program, placement):
    expected = [
        [str(pe), name, *["".join(f"{neighbour} " for neighbour in pes)] * 2]
        for name, pes in zip(NAMES, PLACEMENTS[placement][2], strict=True)
        for pe in pes
    ]
    assert rows(cluster.run(placed(placement, hosts_program("whereabouts.c")))) == sorted(expected)


@pytest.mark.parametrize(
    ("choice", "placement"),
    [("auto", "round-robin"), *((t, p) for t in TRANSPORTS for p in ("block", "uneven"))],
)
def test_main_example(cluster, distances_on_one_pe, choice, placement):
    variables = {"SHMEM_TRANSPORT": require(choice), "SHMEM_SYMMETRIC_PARTITION1": "size=64M"}
    result = cluster.run(placed(placement, *BFS, "--distances", "out", variables=variables))
    assert succeeded(result).stderr == ""
    assert sorted((cluster.folder / "out").read_text().splitlines()) == distances_on_one_pe


@pytest.mark.parametrize(
    ("name", "placement"),
    [
        ("lifecycle", "uneven"),
        ("teams", "uneven"),
        ("collective_sizes", "uneven"),
        ("collective_sequences", "round-robin"),
        ("space_attach", "uneven"),
        ("contention", "round-robin"),
        ("ordering", "block"),
    ],
)
def test_api_program(cluster, transport, name, placement):
    variables = {"SHMEM_TRANSPORT": transport, "STRATA_TEST_SCALE": "0.05"} | API[name].env
    result = succeeded(cluster.run(placed(placement, API[name].path(), variables=variables)))
    reports = re.findall(r"^PE (\d) passed [1-9]\d* checks$", result.stdout, re.MULTILINE)
    assert (sorted(reports), result.stderr) == (list("012345"), "")


def test_global_exit_gives_its_status(cluster, transport):
    command = oshrun((2, 1, 2), "--transport", transport, API["lifecycle"].path(), "global-exit")
    result = cluster.run(command)
    assert result.returncode == 7, result.stderr
    assert "FAILED" not in result.stderr and messages(result.stderr) == []


def test_oshrun_takes_every_setting_to_every_host(cluster, hosts_program):
    settings = {"SHMEM_SYMMETRIC_PARTITION3": "size=1M: kind = ddr", "SMA_SYMMETRIC_SIZE": "8M"}
    names = [*settings, "ASKED", "PRIVATE"]
    command = oshrun((1, 2, 1), "-x", "ASKED=it's $HOME", hosts_program("whereabouts.c"), *names)
    found = rows(cluster.run(command, env=settings | {"PRIVATE": "1"}))
    assert [row[1] for row in found] == ["ash", "birch", "birch", "cedar"]
    assert [row[4:] for row in found] == [[*settings.values(), "it's $HOME", "unset"]] * 4


def test_main_example_with_a_host_file(cluster, transport, distances_on_one_pe):
    (cluster.folder / "machines").write_text("ash slots=2  # fast\r\n\r\nbirch\ncedar:2\n")
    options = ["--hostfile", "machines", "--transport", transport]
    result = cluster.run([OSHRUN, *options, *BFS, "--distances", "out"], env={"SHMEM_DEBUG": "1"})
    assert f"transport {transport}, as asked for" in succeeded(result).stderr
    assert "5 PEs on 3 node(s)" in result.stderr
    assert sorted((cluster.folder / "out").read_text().splitlines()) == distances_on_one_pe


@pytest.fixture(scope="module")
def with_mpi(hosts_program):
    mpicc = MPIRUN and Path(MPIRUN).with_name(Path(MPIRUN).name.replace("mpirun", "mpicc"))
    if not mpicc or not shutil.which(mpicc):
        pytest.skip("there is no mpicc beside mpirun")
    flags = [succeeded(run([mpicc, f"--showme:{step}"])).stdout for step in ("compile", "link")]
    return hosts_program("with_mpi.c", *" ".join(flags).split())


@pytest.mark.parametrize("steps", ["MSsm", "MSms", "SMsm", "SMms", "SsMSsm"])
def test_mpi_in_the_same_program(cluster, with_mpi, transport, steps):
    command = mpirun((2, 1, 1), with_mpi, steps, variables={"SHMEM_TRANSPORT": transport})
    result = succeeded(cluster.run(command))
    expected = [f"PE {pe} is rank {pe}, and found 0 wrong words" for pe in range(4)]
    assert (sorted(result.stdout.splitlines()), result.stderr) == (expected, "")
