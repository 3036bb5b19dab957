"""OpenSHMEM over the real device, as an ordinary user, in each tier of memory.

The DAX device becomes movable memory and then unmovable, with no way back, so the order matters.
"""

import mmap
import re

import pytest

from driver.machines import USER, on_both
from harness import succeeded

HBM_NODE, DAX_NODE = 1, 3

# Loading hwloc's plug-ins takes an emulated CPU longer than the job does.
QUICK = {"SHMEM_SYMMETRIC_SIZE": "1M", "HWLOC_PLUGINS_PATH": "/nonexistent"}


def nvdimm_holds(guest, content):
    """Looks in the file behind the guest's NVDIMM, from outside."""
    with guest.nvdimm.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as image:
        return image.find(content) >= 0


def run_installed(guest, *command):
    install = guest.folder / "install"
    variables = QUICK | {
        "LD_LIBRARY_PATH": install / "lib",
        "PATH": f"{install}/bin:/usr/bin:/bin",
    }
    return guest.start_as_user(*command, env=variables).wait(600)


@pytest.fixture(scope="module")
def dax(booted):
    on_both(booted, lambda guest: guest.make_dax())


def test_a_mapping_of_the_dax_device_is_a_target(guests, dax):
    first, second = guests
    on_both(guests, lambda guest: guest.check("chmod 666 /dev/dax0.0"))
    before = [guest.counters() for guest in guests]
    ends = [
        own.start_as_user("./exchange-card", own.ip, peer.ip, "/dev/dax0.0")
        for own, peer in ((first, second), (second, first))
    ]
    for end in ends:
        succeeded(end.wait())

    # Only 24 remote fetch-adds make this word.
    total = (24 * 0x01020304F0000001).to_bytes(8, "little")
    for guest, earlier in zip(guests, before, strict=True):
        counters = guest.counters()
        assert counters["atomics_served"] - earlier["atomics_served"] == 54
        assert counters["writes_served"] - earlier["writes_served"] == 20
        assert nvdimm_holds(guest, total)


@pytest.fixture(scope="module")
def dax_node(booted, dax):
    """The device's memory is a NUMA node's, and offline."""
    command = "modprobe kmem; daxctl reconfigure-device --no-online -m system-ram dax0.0"
    on_both(booted, lambda guest: guest.check(command))


def test_a_space_that_pinning_would_move_is_refused(guest, dax_node):
    guest.check("daxctl online-memory dax0.0")
    result = run_installed(
        guest, "oshrun", "-np", 2, "--transport", "fpga", "./job", DAX_NODE, "hbm"
    )
    guest.check("daxctl offline-memory dax0.0")
    assert re.search(f"{DAX_NODE} refused: .*movable.*--no-movable", succeeded(result).stdout)
    assert result.stdout.count(f"space hbm is on node {HBM_NODE}") == 2
    assert "simulated" not in result.stderr


def launch_on_both(first, second, *command):
    """Runs Open MPI's mpirun. Its remote shell leaves the daemon's command for the other guest."""
    agent = first.folder / "remote-shell"
    agent.write_text('#!/bin/sh\nshift\nprintf %s "$*" >daemon.new\nmv daemon.new daemon\n')
    agent.chmod(0o755)
    obey = "until [ -e daemon ]; do sleep 1; done; . ./daemon"
    daemon = second.start_as_user("sh", "-c", obey, env=QUICK)
    options = f"--host {first.name},{second.virtio_ip} -np 2 --bind-to none"
    options += " --mca oob_tcp_if_include eth0 --leave-session-attached"
    options += " -x LD_LIBRARY_PATH -x SHMEM_SYMMETRIC_SIZE"
    result = run_installed(
        first, "mpirun.openmpi", "--mca", "plm_rsh_agent", agent, *options.split(), *command
    )
    assert result.returncode == 0, result.stdout + result.stderr + daemon.output("err")
    daemon.wait()
    return result


def test_one_job_spans_both_guests_with_a_space_in_each_memory(guests, dax_node, lan):
    on_both(guests, lambda guest: guest.check("daxctl online-memory --no-movable dax0.0"))
    before = [guest.counters() for guest in guests]
    result = launch_on_both(*guests, "./job", "default", "hbm", "nic", DAX_NODE)

    for pe, guest in enumerate(guests):
        for kind, node in (("default", 0), ("hbm", HBM_NODE), ("nic", -1), (DAX_NODE, DAX_NODE)):
            assert f"PE {pe} of user {USER}: space {kind} is on node {node}\n" in result.stdout
        gained = {name: value - before[pe][name] for name, value in guest.counters().items()}
        assert gained["writes_served"] >= 3 * 7 and gained["reads_served"] >= 3 * 7
        assert gained["atomics_served"] >= 3 * 20 and gained["pushes"] > 0
        assert gained["window_stores"] > 0
        assert gained["direct_requests"] > gained["window_stores"]

        # The other PE's text crossed the wire as a RoCE write, and now lies in this NVDIMM.
        mark = f"put by PE {1 - pe} in space {DAX_NODE}".encode()
        assert any(mark in d.payload and d.source != guest.ip for d in lan.datagrams)
        assert nvdimm_holds(guest, mark)


def test_oshnic_shows_the_card(guest):
    listing = succeeded(run_installed(guest, "oshnic")).stdout
    assert "/dev/strata_nic0" in listing and guest.ip in listing
