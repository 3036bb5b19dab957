"""What a job listens on and connects to, and what junk at its ports does."""

import subprocess
import sys
from pathlib import Path

import pytest

from harness import OSHRUN
from hosts.cluster import ADDRESSES, DEVICE, LOGIN
from hosts.jobs import Lingering, require


def sockets(host, state, owner=""):
    """The local and the peer's address of each TCP or UDP socket that such a process has."""
    lines = host.run("ss", "-HOnptu", "state", state).splitlines()
    return [tuple(line.split()[3:5]) for line in lines if f'(("{owner}' in line]


@pytest.mark.parametrize("offload", ["auto", "all"])
def test_junk_changes_no_memory_and_ends_no_job(cluster, linger, transport, offload):
    variables = {"SHMEM_TRANSPORT": transport, "SHMEM_NETWORK_OFFLOAD": offload}
    job = Lingering(cluster, linger, "get", variables)
    targets = [
        f"{host.address}:{local.rpartition(':')[2]}"
        for host in cluster.hosts.values()
        for local, _ in sockets(host, "listening", "linger")
    ]
    assert len(targets) >= job.pes
    script = Path(__file__).with_name("stranger.py")
    command = [*cluster.add("stranger").enter, sys.executable, script, *targets]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stranger:
        assert stranger.stdout.readline() == b"sent\n", job.output()
        job.check_unharmed()


def test_connections_are_made_on_first_use(cluster, linger, transport):
    """Collectives go between the hosts' first PEs, so the others have none to other hosts."""
    job = Lingering(cluster, linger, "compute", {"SHMEM_TRANSPORT": transport}, slots=(4, 4, 4))
    for host in cluster.hosts.values():
        peers = [peer.partition(":")[0] for _, peer in sockets(host, "established", "linger")]
        remote = [peer for peer in peers if peer in ADDRESSES.values() and peer != host.address]
        # Both ends may have connected at once.
        assert 1 <= len(remote) <= 2 * (len(cluster.hosts) - 1), remote
    job.check_unharmed()


@pytest.mark.parametrize("choice", ["shm", "auto", "ucx", "ofi"])
def test_a_job_on_one_machine_listens_on_loopback_only(cluster, linger, choice):
    """The head has another device, and no variable steers the job away from it."""
    unset = [f"--unset={name}" for name, value in LOGIN.items() if value == DEVICE]
    nodes = 1 if choice == "shm" else 2
    options = ["-np", 4, "--virtual-nodes", nodes, "--transport", require(choice)]
    job = Lingering(cluster, linger, "get", command=["env", *unset, OSHRUN, *options], slots=[4])
    ours = [local for local, _ in sockets(cluster.head, "listening", "linger")]
    assert (len(ours) == 0) if choice == "shm" else (len(ours) >= 4)
    every = sockets(cluster.head, "listening") + sockets(cluster.head, "closed")
    assert all(local.startswith(("127.", "[::1]")) for local, _ in every), every
    job.check_unharmed()
