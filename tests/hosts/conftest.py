"""A fresh cluster for each test, the transports, and this suite's programs."""

import functools
import shutil
from pathlib import Path

import pytest

from harness import run
from hosts.cluster import MPIRUN, UNSHARE, Cluster
from hosts.jobs import TRANSPORTS, require


@functools.cache
def obstacle():
    """Why there can be no cluster here, or None."""
    for tool in ("unshare", "nsenter", "ip", "ss"):
        if not shutil.which(tool):
            return f"{tool} is not installed"
    if not MPIRUN:
        return "Open MPI is not installed, and STRATA_MPIRUN names no other mpirun"
    links = "ip link add lan type bridge && ip link add type veth"
    trial = run([*UNSHARE, "--pid", "--fork", "--mount-proc", "sh", "-c", links])
    return f"namespaces cannot be made: {trial.stderr.strip()}" if trial.returncode else None


@pytest.fixture
def cluster(tmp_path):
    if obstacle():
        pytest.skip(obstacle())
    with Cluster(tmp_path) as hosts:
        hosts.start()
        yield hosts


@pytest.fixture(params=TRANSPORTS)
def transport(request):
    return require(request.param)


@pytest.fixture(scope="session")
def hosts_program(program):
    """hosts_program(NAME, *FLAGS) builds tests/hosts/programs/NAME once."""
    return lambda name, *flags: program(Path(__file__).parent / "programs" / name, *flags)


@pytest.fixture
def linger(hosts_program):
    return hosts_program("linger.c")
