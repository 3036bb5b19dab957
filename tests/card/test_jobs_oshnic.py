"""oshnic, and who else may talk to a job's simulator."""

import errno
import os
import re
import select
import signal
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from card.jobs import OSHNIC, counters_of, oshnic, running, totals
from harness import OSHRUN, PREFIX, needs_simulator, run, succeeded
from system.launching import finish, refused

pytestmark = needs_simulator


@pytest.fixture(scope="module")
def job(program):
    """It must outlive all that the tests do to it."""
    with running(4, program("card_job.c"), "idle", nodes=2) as idle:
        yield idle
        assert finish(idle.launcher)[0] == 0


def test_it_shows_each_card_of_a_running_job(job):
    shown = oshnic(job)
    assert shown.startswith(f"job {job.pes[0]}: 2 simulated cards\n")
    for card, text in enumerate(shown.split("simulated card ")[1:]):
        assert f"02:53:4e:00:00:0{card + 1}, 198.18.0.{card + 1}\n" in text
        assert "1024 queues, 1024 channels" in text and "MTU        4096" in text
        assert len(re.findall(r"^(?: +\d+){6}  none$", text, re.M)) == 2
        assert re.search("options +card_memory, load_store, strides, .*, line_gets\n", text)
        assert "ports      0 is up, 1 is up\n" in text
        assert "congestion ECN, sends pauses, obeys pauses\n" in text
        rows = re.findall(r"^ +\d+ +1  (\S+)(?: +\d+){4} +(\S)  none +(.*)$", text, re.M)
        twins = [(f"198.18.0.{2 - card}", port, "twin, failover") for port in "01"]
        assert sorted(rows) == [*twins, ("loopback", "-", "-")]
    assert card == 1
    assert totals(shown)["completions"] > 0 and "dma_errors" in totals(shown)


def test_it_shows_a_lost_port_and_a_card_without_options(program):
    env = {
        "SHMEM_FPGA_FAULTS": "cut=0:link=0:port=1:how=unplugged",
        "SHMEM_FPGA_WITHOUT": "all:card=1",
    }
    with running(2, program("card_job.c"), "idle", env=env) as other:
        first, second = oshnic(other, "config").split("simulated card ")[1:]
    assert "0 is up, 1 is down\n" in first
    assert "options    none\n  congestion no control\n" in second


def test_parts_and_cards_can_be_chosen(job):
    shown = oshnic(job, "--card=1", "Channels")
    assert "simulated card 1" in shown and "loopback" in shown
    assert not re.search("card 0|granules|MTU|doorbells", shown)
    refused(run([OSHNIC, "--job", job.pes[0], "--card", 2]), 1, "no card 2", "0 to 1")
    refused(run([OSHNIC, "--job", job.pes[1]]), 1, "not PE 0")


def test_it_says_that_it_waits_for_a_stopped_simulator(job):
    command = [OSHNIC, "--job", str(job.pes[0]), "config"]
    os.kill(job.simulator, signal.SIGSTOP)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as tool:
        spoke = select.select([tool.stderr], [], [], 60)[0]
        os.kill(job.simulator, signal.SIGCONT)
        shown, note = tool.communicate()
    assert spoke and note.startswith(b"oshnic: waiting for job %d," % job.pes[0])
    assert tool.returncode == 0 and b"simulated card 1" in shown


def test_with_no_option_it_finds_the_jobs_or_says_that_there_is_none(program):
    """In a network namespace of its own, where no other job's socket is."""
    alone = ["unshare", "--map-root-user", "--net"]
    if run([*alone, "true"]).returncode != 0:
        pytest.skip("a network namespace cannot be made")
    refused(run([*alone, OSHNIC]), 1, "no card", "oshrun --transport fpga")
    script = """ip link set lo up; cd "$(mktemp -d)"; mkfifo in out; folder=$PWD
        "$0" -np 2 --transport fpga "$1" idle <in >out &
        exec 3>in 4<out; rm -r "$folder"; read -r _ <&4; "$2" config; exec 3>&-; wait $!"""
    shown = succeeded(run([*alone, "sh", "-ec", script, OSHRUN, program("card_job.c"), OSHNIC]))
    assert re.findall(r"^simulated card (\d)$", shown.stdout, re.M) == ["0", "1"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--card", "one"], "whole number"),
        (["--job"], "needs a number"),
        (["--all"], "not an option"),
        (["registers"], "no part 'registers'"),
    ],
)
def test_a_wrong_argument_is_explained(arguments, cause):
    refused(run([OSHNIC, *arguments]), 2, cause)


def test_the_manual_has_every_option_and_part():
    page = PREFIX / "share/man/man1/oshnic.1"
    manual = succeeded(run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", page]))
    words = re.findall(r"--\w+|(?<=\[)\w+(?=\])", succeeded(run([OSHNIC, "--help"])).stdout)
    assert manual.stderr == "" and len(set(words)) == 8
    assert all(word in manual.stdout for word in words)


# From transports/fpga/simulated/protocol.h.
OBSERVE, READ_COUNTERS, ATTACH, JOIN, OPEN_QUEUE = 0, 1, 4, 5, 11
REQUEST = struct.Struct("<II32x")


def connect(job):
    listed = Path("/proc/net/unix").read_text()
    name = re.search(rf"@(strata-cardsim\.\d+\.{job.pes[0]}\.\w+)", listed)[1]
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    connection.settimeout(60)
    connection.connect("\0" + name)
    return connection


def ask(connection, request):
    """The reply's errno value, or None if the simulator hangs up."""
    try:
        connection.send(request)
        reply = connection.recv(1024)
    except ConnectionError:
        return None
    return struct.unpack_from("<i", reply)[0] if reply else None


def test_without_the_secret_a_process_can_only_look(job):
    with connect(job) as connection:
        assert ask(connection, REQUEST.pack(ATTACH, 0)) == errno.EACCES
        assert ask(connection, REQUEST.pack(OBSERVE, 0)) is None
    with connect(job) as connection:
        assert ask(connection, REQUEST.pack(OBSERVE, 0)) == 0
        assert ask(connection, REQUEST.pack(READ_COUNTERS, 0)) == 0
        for call in (ATTACH, JOIN, OPEN_QUEUE):
            assert ask(connection, REQUEST.pack(call, 4)) == errno.EACCES
        assert ask(connection, b"junk") is None
    assert counters_of(job)["completions"] > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_another_user_is_turned_away(job):
    os.seteuid(65534)
    try:
        connection = connect(job)
    finally:
        os.seteuid(0)
    with connection:
        assert ask(connection, REQUEST.pack(OBSERVE, 0)) is None
