"""The host's accesses to the BAR: what the core sees of them, and what the host gets back."""

import random

import cocotb
from cocotb.triggers import Timer
from cocotbext.pcie.core.tlp import CplStatus, Tlp, TlpAttr, TlpTc, TlpType
from cocotbext.pcie.xilinx.us.tlp import Tlp_us
from core import register_value, start
from host import WRITES

test = cocotb.test(timeout_time=100, timeout_unit="us")
DOORBELLS = 0x400000


def registers(address, length):
    words = range(address & ~7, address + length, 8)
    return b"".join(register_value(at).to_bytes(8, "little") for at in words)[address % 8 :][
        :length
    ]


def seen_by_core(address, data):
    """The whole push lines and whole words in one packet's write."""
    at, end = address + -address % 8, address + len(data)
    while at + 8 <= end:
        pushes = at >= DOORBELLS and at % 4096 >= 0x800 and at % 64 == 0 and at + 64 <= end
        size = 64 if pushes else 8
        yield at, data[at - address :][:size]
        at += size


def request(host, kind, offset, data=None, length=0):
    tlp = Tlp_us()
    tlp.fmt_type = kind
    tlp.bar_aperture = 23
    address = host.function.bar_addr[0] + offset
    if data is None:
        tlp.set_addr_be(address, length)
    else:
        tlp.set_addr_be_data(address, data)
    return tlp


def post(host, offset, data):
    """One packet, straight into the block, so that the root complex does not cut it."""
    host.block.cq_queue.put_nowait(request(host, TlpType.MEM_WRITE_64, offset, data))


async def writes_seen(host, core):
    await host.bar.read_qword(0)
    assert core.accesses.pop() == (0, None)
    return core.accesses


@test
async def reads_and_writes_reach_the_core_in_order(dut):
    host, core = await start(dut)
    core.stall(0.3)
    expected = []
    for _ in range(100):
        address = random.choice((0, DOORBELLS, 0x7FF000)) + random.randrange(0, 4096, 8)
        data = random.choice((None, random.randbytes(8), random.randbytes(8)))
        expected.append((address, data))
        if data:
            await host.bar.write(address, data)
        else:
            assert await host.bar.read_qword(address) == register_value(address)
    assert await writes_seen(host, core) == expected


@test
async def only_a_whole_push_line_comes_whole(dut):
    host, core = await start(dut)
    line = random.randbytes(64)
    for address in (DOORBELLS + 0x800, 0x7FFFC0, DOORBELLS + 0x7C0, 0x800):
        await host.bar.write(address, line)
    await host.bar.write(DOORBELLS + 0x800, line[:63])
    await host.bar.write(DOORBELLS + 0x801, line[1:])
    seen = await writes_seen(host, core)
    assert seen[:2] == [(DOORBELLS + 0x800, line), (0x7FFFC0, line)]
    assert [len(data) for _, data in seen[2:]] == [8] * (8 + 8 + 7 + 7)


@test
async def writes_of_any_shape_give_their_whole_words(dut):
    host, core = await start(dut, max_payload=1024)
    core.stall(0.3)
    expected = []
    for _ in range(200):
        step = random.choice((1, 4, 8, 64))
        address = random.choice((0, DOORBELLS)) + random.randrange(0x600, 0xC00, step)
        longest = random.choice((16, 16, 200, 1020))
        data = random.randbytes(random.randrange(0, max(longest, step + 1), step))
        post(host, address, data)
        expected += seen_by_core(address, data)
    assert await writes_seen(host, core) == expected


@test
async def doorbells_pass_at_one_a_cycle(dut):
    host, core = await start(dut)
    began = core.cycle
    for queue in range(200):
        post(host, DOORBELLS + 4096 * queue, bytes(8))
    await host.until(lambda: len(core.accesses) == 200)
    assert core.cycle - began < 220


@test
async def reads_of_any_shape_are_answered(dut):
    host, core = await start(dut, max_payload=128)
    core.stall(0.2)
    shapes = [(at, length) for at in range(0x78, 0x80) for length in (1, 2, 4, 8, 9)]
    shapes += [(random.randrange(0x800), random.randint(1, 300)) for _ in range(10)]
    for address, length in [*shapes, (DOORBELLS, 64), (0x7FFE00, 512)]:
        core.accesses.clear()
        assert await host.bar.read(address, length) == registers(address, length)
        assert core.accesses == [(at, None) for at in range(address & ~7, address + length, 8)]
    assert await host.bar.read(0x40, 0) == b""


@test
async def a_read_of_a_page_is_cut_at_every_128_bytes(dut):
    host, core = await start(dut, max_payload=128)
    read = Tlp(request(host, TlpType.MEM_READ_64, 3, length=4092))
    read.tc, read.attr = TlpTc.TC0, TlpAttr.RO | TlpAttr.NS
    answers = await host.root.perform_nonposted_operation(read)
    assert [(tlp.lower_address, tlp.byte_count, tlp.length) for tlp in answers] == [
        (3, 4092, 32),
        *((0, 4095 - at, 32) for at in range(128, 4096, 128)),
    ]
    assert all(tlp.attr == read.attr for tlp in answers)
    assert b"".join(tlp.data for tlp in answers) == registers(0, 4096)


@test
async def other_requests_are_refused_or_dropped(dut):
    host, core = await start(dut)
    for tag, kind, data, answer_kind in (
        (1, TlpType.FETCH_ADD_64, bytes(8), TlpType.CPL),
        (2, TlpType.CAS_64, bytes(32), TlpType.CPL),
        (3, TlpType.MEM_READ_LOCKED_64, None, TlpType.CPL_LOCKED),
    ):
        tlp = request(host, kind, 0x40, data, length=8)
        tlp.tag = tag
        host.block.cq_queue.put_nowait(tlp)
        answer = await host.root.recv_cpl(tag)
        assert (answer.status, answer.fmt_type) == (CplStatus.UR, answer_kind)

    corrupt = request(host, TlpType.MEM_WRITE_64, DOORBELLS + 0x800, bytes(128))
    corrupt.discontinue = True
    message = request(host, TlpType.MEM_WRITE_64, 0, bytes(8)).pack_us_cq()
    message.data[2] |= 0b1101 << 11
    for frame in [corrupt.pack_us_cq(), message] * 20:
        await host.block.cq_source.send(frame)
    assert await writes_seen(host, core) == []
    assert all(queue.empty() for queue in host.root.rx_cpl_queues)


def delay_writes_inside_the_block(host, nanoseconds):
    send = host.block.send

    async def slowly(tlp):
        if tlp.fmt_type in WRITES:
            await Timer(nanoseconds, "ns")
        await send(tlp)

    host.block.send = slowly


@test
async def an_answer_does_not_pass_earlier_writes(dut):
    host, core = await start(dut, max_payload=128)
    delay_writes_inside_the_block(host, 150)
    for count in (1, 2, 7, 3):
        data = random.randbytes(256 * count)
        for at in range(0, len(data), 256):
            core.read(host.base + 0x8000, 8)
            core.write(host.base + at, data[at : at + 256])
        await host.until(lambda: not core.beats)
        await host.bar.read_qword(0x58)
        assert host.memory[: len(data)] == data


@test
async def an_answer_waits_for_neither_later_writes_nor_reads(dut):
    host, core = await start(dut)
    host.withhold = True
    for _ in range(50):
        core.read(host.base, 512)
    for _ in range(150):
        core.write(host.base, bytes(256))
    await host.cycles(80)
    assert await host.bar.read_qword(8) == register_value(8)
    assert len(core.beats) > 100


@test
async def an_answer_does_not_wait_for_writes_that_the_block_dropped(dut):
    host, core = await start(dut)
    host.block.rq_sink.pause = True
    await host.cycles(4)
    core.write(host.base, b"lost")
    await host.cycles(20)
    await host.set_master(False)
    host.block.rq_sink.pause = False
    assert await host.bar.read_qword(8) == register_value(8)
    await host.set_master(True)
    assert await host.bar.read_qword(8) == register_value(8)
    assert not host.requests


@test
async def writes_go_on_while_reads_wait_to_be_answered(dut):
    host, core = await start(dut)
    core.stall(0.3)
    host.stall_streams(0)
    for stream in (host.block.rq_sink, host.block.cc_sink):
        stream.clear_pause_generator()
        stream.pause = True
        await host.cycles(4)
        core.write(host.base, b"ahead of the fence")
        await host.cycles(20)
        core.accesses.clear()
        reads = [cocotb.start_soon(host.bar.read(256 * i, 200)) for i in range(4)]
        await host.until(lambda: core.accesses)
        writes = [(DOORBELLS + 4096 * i, random.randbytes(8)) for i in range(60)]
        for address, data in writes:
            await host.bar.write(address, data)
        await host.cycles(400)
        assert [access for access in core.accesses if access[1]] == writes
        assert not any(read.done() for read in reads)
        stream.pause = False
        assert [await read for read in reads] == [registers(256 * i, 200) for i in range(4)]


@test
async def a_corrupt_read_gives_its_credit_back(dut):
    host, core = await start(dut)
    corrupt = request(host, TlpType.MEM_READ_64, 0x40, length=8)
    corrupt.discontinue = True
    host.block.cq_queue.put_nowait(corrupt)
    assert await writes_seen(host, core) == []
    await host.cycles(20)
    assert host.block.cq_np_req_count == 1
