"""The shell with the real card behind it, driven as a driver would, through the BARs alone."""

import random
import re
import struct
from pathlib import Path
from types import SimpleNamespace

import cocotb
from host import CARD_MEMORY_BYTES, Host, silence

test = cocotb.test(timeout_time=200, timeout_unit="us")

HEADER = (Path(__file__).parents[3] / "gateware/abi/strata_nic_abi.h").read_text()
NUMBERS = re.findall(r"STRATA_NIC_(\w+)[ =]+(0x[0-9a-f]+|\d+)", HEADER)
abi = SimpleNamespace(**{name: int(value, 0) for name, value in NUMBERS})

MAC, IP, DOMAIN, KEY, QUEUE, CHANNEL = 0x020000000001, 0x0A000001, 7, 0x1005, 3, 2
STATUS, RING, PAGE_TABLE, REGION, REGION_BYTES = 0, 0x1000, 0x2000, 0x10000, 0x8000


async def wait_until_ready(host):
    while await host.bar.read_qword(abi.REG_COMMAND):
        await host.cycles(50)


async def command(host, code, index=0, record=b""):
    await host.bar.write(abi.REG_RECORD, record.ljust(64, b"\0"))
    await host.bar.write_qword(abi.REG_COMMAND, index << 32 | code)
    await wait_until_ready(host)


async def set_up(host):
    await wait_until_ready(host)
    assert await host.bar.read_dword(abi.REG_IDENTITY) == abi.MAGIC
    await host.bar.write_qwords(abi.REG_MAC, [MAC, IP])

    host.memory[STATUS:RING] = bytes(RING)
    pages = range(host.base + REGION, host.base + REGION + REGION_BYTES, 4096)
    host.memory[PAGE_TABLE : PAGE_TABLE + 64] = struct.pack("<8Q", *(page | 1 for page in pages))
    queue = struct.pack("<QHBB", host.base + STATUS, DOMAIN, 8, 1)
    region = struct.pack("<QQIIHBB", host.base + PAGE_TABLE, REGION_BYTES, 0, KEY, DOMAIN, 12, 31)
    flags = abi.CHANNEL_LOOPBACK | abi.CHANNEL_VENDOR_OPCODES
    channel = struct.pack("<Q5IHB", MAC, IP, CHANNEL, CHANNEL, 99, 99, DOMAIN, flags)
    await command(host, abi.COMMAND_SET_QUEUE, QUEUE, queue)
    await command(host, abi.COMMAND_SET_REGION, KEY % 4096, region)
    await command(host, abi.COMMAND_OPEN_CHANNEL, CHANNEL, channel)


def transfer(op, remote, local, length, source_key=KEY):
    return struct.pack("<BBHIQQII", op, 0, CHANNEL, KEY, remote, local, source_key, length)


@test
async def puts_and_a_get_go_round_a_loopback_channel(dut):
    await silence(dut)
    host = await Host(dut, max_payload=128, max_read=256).start()
    host.reorder = True
    await set_up(host)
    assert await host.function.alloc_irq_vectors(1, 1) == 1
    doorbells = abi.DOORBELL_PAGES + abi.PAGE_BYTES * QUEUE
    expected = bytearray(host.memory[REGION:])

    def completed():
        count, _, error = struct.unpack("<IHB", host.memory[STATUS + 8 : STATUS + 15])
        assert error == 0
        return count

    completed_at_interrupts = []

    async def handler():
        completed_at_interrupts.append(completed())

    host.function.request_irq(0, handler)
    await host.bar.write_qword(doorbells + abi.DOORBELL_ARM, 0)

    expected[5:53] = data = random.randbytes(48)
    inline = struct.pack("<BBHIQ", abi.OP_PUT_INLINE, 48, CHANNEL, KEY, 5) + data
    host.memory[RING : RING + 64] = inline
    await host.bar.write(doorbells + abi.DOORBELL_PUSH + 64 * 4, inline)
    await host.bar.write_qword(doorbells + abi.DOORBELL_TAIL, 4)
    await host.until(lambda: completed_at_interrupts)
    assert completed_at_interrupts == [1] and host.memory[REGION:] == expected
    assert await host.bar.read_qword(abi.REG_COUNTERS + 8 * abi.COUNTER_PUSHES) == 1

    expected[0x3FF1 : 0x3FF1 + 5000] = expected[0x123 : 0x123 + 5000]
    expected[0x6F02 : 0x6F02 + 999] = expected[0x2007 : 0x2007 + 999]
    host.memory[RING + 64 : RING + 96] = transfer(abi.OP_PUT, 0x3FF1, 0x123, 5000)
    host.memory[RING + 96 : RING + 128] = transfer(abi.OP_GET, 0x2007, 0x6F02, 999)
    await host.bar.write_qword(doorbells + abi.DOORBELL_TAIL, 8)
    await host.until(lambda: completed() == 3)
    assert host.memory[REGION:] == expected

    await command(host, abi.COMMAND_DRAIN)
    assert await host.bar.read_qword(abi.REG_COUNTERS + 8 * abi.COUNTER_DMA_ERRORS) == 0


@test
async def the_host_and_the_card_share_card_memory(dut):
    await silence(dut)
    host = await Host(dut).start()
    await set_up(host)
    assert await host.bar.read_qword(abi.MEMORY_BYTES) == CARD_MEMORY_BYTES
    start = CARD_MEMORY_BYTES - 0x1000
    expected = bytearray(random.randbytes(320))
    await host.card_memory.write(start, expected)
    for offset in range(9):
        for length in (1, 2, 3, 4, 5, 7, 8, 9, 14, random.randint(15, 200)):
            at = offset + 8 * random.randrange(12)
            expected[at : at + length] = data = random.randbytes(length)
            await host.card_memory.write(start + at, data)
        assert await host.card_memory.read(start + offset, 300) == expected[offset : offset + 300]

    # The doorbell follows the store in the other BAR.
    region = struct.pack("<QQIIHBB", 1 << 63 | start, 0x1000, 0, KEY + 1, DOMAIN, 0, 31)
    await command(host, abi.COMMAND_SET_REGION, (KEY + 1) % 4096, region)
    host.memory[RING : RING + 32] = transfer(abi.OP_PUT, 3, 0, len(expected), source_key=KEY + 1)
    expected[:5] = b"fresh"
    await host.card_memory.write(start, b"fresh")
    await host.bar.write_qword(abi.DOORBELL_PAGES + abi.PAGE_BYTES * QUEUE + abi.DOORBELL_TAIL, 2)
    await host.until(lambda: host.memory[STATUS + 8] == 1)
    assert host.memory[REGION + 3 : REGION + 3 + len(expected)] == expected


@test
async def stores_in_a_window_go_round_a_loopback_channel(dut):
    await silence(dut)
    host = await Host(dut).start()
    await set_up(host)
    index, pane = abi.WINDOW_COUNT - 1, 2
    window = index * abi.WINDOW_BYTES
    binding = struct.pack("<BBHHBx", index, abi.BINDING_HOST, DOMAIN, QUEUE, 1)
    await host.bar.write(abi.WINDOW_SET, binding)
    await host.windows.write(
        window + abi.WINDOW_AIMS + 8 * pane, struct.pack("<HHI", CHANNEL, 0, KEY)
    )

    expected = bytearray(host.memory[REGION:])
    stores = [(0x100, 8), (0x10B, 1), (0x112, 2), (0x11C, 4), (0x121, 6)]
    for at, length in stores:
        expected[at : at + length] = data = random.randbytes(length)
        await host.windows.write(window + pane * abi.WINDOW_PANE_BYTES + at, data)
    await host.until(lambda: host.memory[STATUS + 2] == len(stores))
    assert host.memory[REGION:] == expected
    assert await host.windows.read(window, 16) == b"\xff" * 16
