"""What an ordinary user can and cannot do with the device, on each kernel."""

import time

import pytest

from driver.machines import SETTINGS, await_output
from harness import succeeded


@pytest.mark.parametrize(
    "case",
    [
        "bad_ioctls",
        "random_ioctls",
        "others_queue",
        "closed_queue",
        "others_memory",
        "memory_limit",
    ],
)
def test_the_module_refuses(guest, case):
    succeeded(guest.start_as_user("./guards", case, guest.other.ip).wait())


@pytest.mark.parametrize("case", ["card_memory", "windows", "groups", "flags"])
def test_an_option_serves_only_its_owner(guest, case):
    succeeded(guest.start_as_user("./options", case).wait())


def test_another_user_gains_nothing_from_a_jobs_secret(guest):
    guest.check("./guards other_user")


@pytest.mark.parametrize("case", ["page_sizes", "after_fork", "deregistered_in_flight"])
def test_the_card_reaches_registered_memory(guest, case):
    succeeded(guest.start_as_user("./memory", case).wait())


def test_a_socket_cannot_send_roce_from_the_cards_address(guest, lan):
    succeeded(guest.start_as_user("./guards", "roce_from_a_socket", guest.other.ip).wait())
    deadline = time.monotonic() + 60
    while 4792 not in (ports := [d.port for d in lan.datagrams if d.payload == b"from a socket"]):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert ports == [4792]


def test_settings_refuse_nonsense_and_do_not_change_under_a_job(guest):
    assert "Invalid argument" in guest.run(f"echo 13 >{SETTINGS}/mtu_order").stderr
    job = guest.start_as_user("./lifetime", "stream")
    pid = await_output(job, r"streaming (\d+)\n")[1]
    result = guest.run(f"echo 10 >{SETTINGS}/mtu_order; kill -9 {pid}; cat {SETTINGS}/mtu_order")
    job.wait()
    assert "busy" in result.stderr and result.stdout == "12\n"
