"""Has Wireshark and Scapy, which know nothing of our card, judge what it puts on the wire."""

import shutil
import struct

import pytest

from card.whole_card import WHOLE_CARD, needs_whole_card
from harness import PREFIX, run, succeeded

roce = pytest.importorskip("scapy.contrib.roce", reason="python3-scapy is not installed")
scapy_files = pytest.importorskip("scapy.utils")

pytestmark = [
    needs_whole_card,
    pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed"),
]

DISSECTOR = PREFIX / "share/strata-shmem/strata_nic.lua"
FAULTY = "_ws.malformed || _ws.expert.severity >= warning || ip.checksum.status != 1"
# These take some user data, such as the single byte 6, for the start of a packet of their own.
GUESSES = ["eth_over_ib", "mellanox_eoib"]
OPERATIONS = ["fetch", "swap", "compare-swap", "add", "and", "or", "xor"]

STANDARD = {0x06, 0x07, 0x08, 0x0A, *range(0x0C, 0x15)}
# The fetching 64-bit compare-swap and add have standard opcodes.
VENDOR = {opcode for opcode in range(0xC0, 0xE0) if opcode % 8 < len(OPERATIONS)} - {0xD2, 0xD3}

# As in gateware/tb/card/test_opcodes.cpp.
OPERAND, EXPECTED = 0x1122334455667788, 0x0102030405060708


NOTIFICATIONS = "congestion_marked_puts_are_slowed"
PACKED = "packs_up_to_four_puts"
MARKS = "order_marks_go_only_when_the_twin_is_busy"
UNRELIABLE = "order_unreliable_puts_go_once_and_unanswered"


def record(folder, name):
    path = folder / f"{name}.pcap"
    succeeded(run([WHOLE_CARD, "--pcap", path, name], timeout=900))
    return path


@pytest.fixture(scope="module")
def captures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wire")
    names = ("every_opcode", "random_heavy_faults", NOTIFICATIONS, PACKED, MARKS, UNRELIABLE)
    return {name: record(folder, name) for name in names}


def tshark(capture, condition, *fields):
    """The fields of each frame that meets the condition."""
    command = ["tshark", "-n", "-r", capture, "-o", "ip.check_checksum:TRUE", "-Y", condition]
    command += ["-X", f"lua_script:{DISSECTOR}", "-T", "fields"]
    command += [f"--disable-heuristic={name}" for name in GUESSES]
    result = succeeded(run(command + [f"-e{field}" for field in fields]))
    assert "Lua" not in result.stderr
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_the_capture_has_every_opcode(captures):
    rows = tshark(captures["every_opcode"], "frame", "infiniband.bth.opcode")
    assert {int(opcode) for (opcode,) in rows} == STANDARD | VENDOR


def test_tshark_finds_no_malformed_frame(captures):
    for capture in captures.values():
        assert tshark(capture, f"!infiniband.bth || {FAULTY}", "frame.number", "_ws.expert") == []


def test_scapy_agrees_with_every_icrc(captures):
    for capture in captures.values():
        frames = scapy_files.rdpcap(str(capture))
        assert len(frames) > 10
        for number, frame in enumerate(frames, 1):
            assert frame[roce.BTH].compute_icrc(b"") == frame.original[-4:], f"frame {number}"


def test_tshark_reads_the_operands_of_a_standard_atomic(captures):
    fields = ("infiniband.atomiceth.swapdt", "infiniband.atomiceth.cmpdt")
    rows = tshark(captures["every_opcode"], "infiniband.bth.opcode == 0x13", *fields)
    assert rows == [[str(OPERAND), str(EXPECTED)]]


def test_the_dissector_reads_every_vendor_atomic(captures):
    fields = ("infiniband.bth.opcode", "strata.key", "strata.address", "strata.operand")
    rows = tshark(captures["every_opcode"], "strata", *fields, "strata.expected", "_ws.col.Info")
    assert {int(row[0]) for row in rows} == VENDOR
    [[key, address]] = tshark(
        captures["every_opcode"],
        "infiniband.bth.opcode == 0x14",
        "infiniband.reth.r_key",
        "infiniband.reth.va",
    )
    for opcode, *numbers, summary in rows:
        opcode = int(opcode)
        operation, bits = OPERATIONS[opcode % 8], 32 if opcode & 8 else 64
        assert [int(number, 0) if number else None for number in numbers] == [
            int(key, 0),
            int(address, 0),
            OPERAND % 2**bits if operation != "fetch" else None,
            EXPECTED % 2**bits if operation == "compare-swap" else None,
        ]
        fetching = "fetching " if opcode & 16 else ""
        assert summary.startswith(f"Strata {fetching}{bits}-bit {operation} QP=")


def frames_with(capture, opcode):
    frames = [each for each in scapy_files.rdpcap(str(capture)) if each[roce.BTH].opcode == opcode]
    assert frames
    return frames


def test_the_dissector_reads_packed_writes(captures):
    fields = ("strata.writes", "strata.address", "strata.data", "_ws.col.Info")
    rows = tshark(captures[PACKED], "strata", *fields)
    assert {row[0] for row in rows} >= {"2", "3", "4"}
    for row, frame in zip(rows, frames_with(captures[PACKED], 0xE1), strict=True):
        address, _, count, first, *rest = struct.unpack_from(">QII8sI8sI8sI8s", frame.original, 54)
        addresses = [address] + [address >> 32 << 32 | low for low in rest[::2]]
        assert [int(each, 0) for each in row[1].split(",")] == addresses[:count]
        assert row[2].split(",") == [each.hex() for each in (first, *rest[1::2])][:count]
        assert row[3].startswith(f"Strata packed write of {count} QP=")


def test_the_dissector_reads_order_marks(captures):
    rows = tshark(captures[MARKS], "infiniband.bth.opcode == 0xe0", "strata.twin_psn")
    marks = frames_with(captures[MARKS], 0xE0)
    assert rows == [[str(struct.unpack_from(">Q", mark.original, 54)[0])] for mark in marks]


def test_a_notification_is_what_scapy_would_build(captures):
    for frame in frames_with(captures[NOTIFICATIONS], 0x81):
        wanted = frame.copy()
        wanted["UDP"].remove_payload()
        assert bytes(wanted / roce.cnp(frame[roce.BTH].dqpn)) == frame.original
    assert tshark(captures[NOTIFICATIONS], "ip.dsfield.ecn != 2", "frame.number") == []


def test_tshark_reads_the_cards_pauses(tmp_path):
    capture = record(tmp_path, "congestion_pauses_keep_buffers_from_overflowing")
    fields = ("eth.dst", "frame.len", "macc.opcode", "macc.pause_time", "_ws.expert")
    assert {tuple(row) for row in tshark(capture, "!infiniband.bth", *fields)} == {
        ("01:80:c2:00:00:01", "60", "0x0001", quanta, "") for quanta in ("4096", "0")
    }


def test_the_judges_notice_damage(captures, tmp_path):
    frames = scapy_files.rdpcap(str(captures["every_opcode"]))
    atomic = next(frame for frame in frames if frame[roce.BTH].opcode in VENDOR)
    write = next(frame for frame in frames if frame[roce.BTH].opcode == 0x0A)
    opcode_at, checksum_at = 42, 24
    unknown = bytearray(atomic.original)
    unknown[opcode_at] |= 7
    wrong_checksum = bytearray(write.original)
    wrong_checksum[checksum_at] ^= 1
    damaged = [type(write)(bytes(each)) for each in (unknown, wrong_checksum, write.original[:-14])]

    scapy_files.wrpcap(str(tmp_path / "damaged.pcap"), damaged)
    assert tshark(tmp_path / "damaged.pcap", FAULTY, "frame.number") == [["1"], ["2"], ["3"]]
    assert damaged[0][roce.BTH].compute_icrc(b"") != damaged[0].original[-4:]
