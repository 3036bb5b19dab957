"""oshrun's PMIx server, as a bare client and an MPI program see it."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from launching import PATIENCE, finish, read_lines, refused, started

from harness import OSHCC, OSHRUN, SOURCE, oshrun, run, succeeded

PROGRAMS = SOURCE / "tests/system/programs"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    path = tmp_path_factory.mktemp("pmix") / "client"
    flags = succeeded(run(["pkg-config", "--cflags", "--libs", "pmix"])).stdout.split()
    succeeded(run(["cc", PROGRAMS / "launch_client.c", "-o", path, *flags]))
    return path


def check_rounds(result, pes, rounds):
    assert sorted(succeeded(result).stdout.splitlines()) == sorted(
        f"{pe} of {pes}, {pes} here, got {1000 * round + (pe + 1) % pes}"
        for pe in range(pes)
        for round in range(rounds)
    )
    assert result.stderr == ""


@pytest.mark.parametrize("pes", [1, 4])
def test_fast_pes_connect_again_before_a_slow_one_finalizes(client, pes):
    check_rounds(oshrun(pes, client, 3, 50, timeout=30), pes, 3)


def test_256_pes_under_the_usual_file_limit(client):
    result = run(["sh", "-c", 'ulimit -n 1024; exec "$0" -np 256 "$1" 2', OSHRUN, client])
    check_rounds(result, 256, 2)


def test_oshrun_inside_oshrun(client):
    check_rounds(oshrun(1, OSHRUN, "-np", 3, client), 3, 1)


@pytest.mark.parametrize("rounds", [0, 1])
def test_pe_that_leaves_the_others_waiting_to_start(client, rounds):
    line = f'exec "$0" $((PMIX_RANK == 1 ? {rounds} : 2)) >/dev/null'
    result = oshrun(3, "sh", "-c", line, client, timeout=30)
    refused(result, 1, "PE 1 exited without calling shmem_init" + " again" * rounds)


def test_client_must_know_the_secret_name_of_the_job(client):
    names = [succeeded(oshrun(1, "printenv", "PMIX_NAMESPACE")).stdout.strip() for _ in range(2)]
    assert names[0] != names[1] and len(names[0]) >= 32
    result = oshrun(1, "env", f"PMIX_NAMESPACE={names[0]}", client)
    assert result.returncode == 1 and "PMIx_Init" in result.stderr


def held_job(client, env=None):
    """A job whose PEs print their server's address, and connect when input ends."""
    line = 'echo "$PMIX_SERVER_URI4"; cat; exec "$0"'
    return started("-np", 1, "sh", "-c", line, client, stdin=subprocess.PIPE, env=env)


def server_address(job):
    host, port = read_lines(job, 1)[0].rpartition("://")[2].split(":")
    assert host == "127.0.0.1"
    return host, int(port)


@pytest.mark.parametrize("env", [{}, {"PMIX_MCA_ptl_base_if_include": "absent0"}])
def test_server_listens_on_loopback_whatever_the_site_prefers(client, env):
    with held_job(client, env) as job:
        port = server_address(job)[1]
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listeners = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]
        assert listeners == [f"{socket.htonl(0x7F000001):08X}:{port:04X}"]
        assert finish(job)[0] == 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can open a socket as another user")
def test_another_user_is_turned_away(client):
    with held_job(client) as job:
        address = server_address(job)
        os.seteuid(65534)
        try:
            stranger = socket.create_connection(address, PATIENCE)
        finally:
            os.seteuid(0)
        with stranger:
            assert stranger.recv(1) == b""
        assert finish(job) == (0, "0 of 1, 1 here, got 0\n", "")


@pytest.mark.skipif(not shutil.which("mpicc.openmpi"), reason="Open MPI is not installed")
def test_open_mpi_program_shares_the_job(tmp_path):
    source, program = PROGRAMS / "launch_with_mpi.c", tmp_path / "both"
    succeeded(run([OSHCC, source, "-o", program], env={"SHMEM_CC": "mpicc.openmpi"}))
    on_node = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "TMPDIR": str(tmp_path)}
    result = succeeded(oshrun(3, program, env=on_node))
    assert sorted(result.stdout.splitlines()) == [f"PE {i} is rank {i}, sum 3" for i in range(3)]
