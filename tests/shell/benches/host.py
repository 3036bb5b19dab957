"""A host and the PCIe block, from cocotbext-pcie's models, round the bench.

It adds what those models leave out: completions that are late, reordered or spoilt, and checks of
each request against the negotiated limits and of the framing that the real block insists on.
"""

import itertools
import logging
import random
from collections import defaultdict, deque
from types import SimpleNamespace

import cocotb
from cocotb.triggers import ClockCycles, Event, RisingEdge, Timer
from cocotbext.axi import AxiStreamBus, MemoryRegion
from cocotbext.pcie.core import RootComplex
from cocotbext.pcie.core.caps import PciCapId
from cocotbext.pcie.core.tlp import TlpType
from cocotbext.pcie.xilinx.us import UltraScalePlusPcieDevice

MEMORY_BYTES = 1 << 18
CARD_MEMORY_BYTES = 1 << 16
MSIX_TABLE = 0x10000
MSIX_PENDING = 0x11000
COMPLETION_HEADERS = 256
READS = {TlpType.MEM_READ, TlpType.MEM_READ_64}
WRITES = {TlpType.MEM_WRITE, TlpType.MEM_WRITE_64}
STREAMS = ("rq", "rc", "cq", "cc")
BLOCK_SIGNALS = """user_clk user_reset pcie_rq_seq_num0 pcie_rq_seq_num_vld0 pcie_rq_seq_num1
    pcie_rq_seq_num_vld1 cfg_max_payload cfg_max_read_req cfg_function_status
    cfg_interrupt_msix_enable cfg_interrupt_msix_mask cfg_mgmt_addr cfg_mgmt_function_number
    cfg_mgmt_write cfg_mgmt_write_data cfg_mgmt_byte_enable cfg_mgmt_read cfg_mgmt_read_data
    cfg_mgmt_read_write_done pcie_cq_np_req""".split()


def stream_bus(dut, name):
    """A bus lists its owner's signals, and under Verilator the bench would list dead copies."""
    names = [f"{name}_t{part}" for part in ("valid", "ready", "last", "keep", "user", "data")]
    owner = SimpleNamespace(_name=dut._name, _log=dut._log, **{n: getattr(dut, n) for n in names})
    return AxiStreamBus.from_prefix(owner, name)


def size_code(size):
    return (size // 128).bit_length() - 1


def stalls(chance):
    """Stalls in short and long runs, about this part of the time."""
    while True:
        yield from itertools.repeat(random.random() < chance, random.choice((1, 1, 1, 2, 3, 24)))


async def silence(dut):
    """The model listens before it resets the bench, and would hear the end of the last test."""
    dut.user_reset.value = 1
    for level in (0, 1) * 3:
        dut.user_clk.value = level
        await Timer(2, "ns")


class Root(RootComplex):
    """Holds each read's completions, in order, until the host lets them go."""

    def __init__(self):
        super().__init__()
        self.held = defaultdict(deque)
        self.has_held = Event()

    async def send(self, tlp):
        if tlp.is_completion():
            self.held[tlp.tag].append(tlp)
            self.has_held.set()
        else:
            await super().send(tlp)


class Host:
    def __init__(self, dut, max_payload=256, max_read=512, extended_tags=True):
        logging.getLogger("cocotb.pcie").setLevel(logging.ERROR)
        for stream in STREAMS:
            logging.getLogger(f"cocotb.{dut._name}.{stream}").setLevel(logging.ERROR)
        self.dut = dut
        self.max_payload, self.max_read, self.extended_tags = max_payload, max_read, extended_tags
        self.root = Root()
        self.root.max_payload_size = size_code(max_payload)
        self.block = UltraScalePlusPcieDevice(
            pcie_generation=3,
            pcie_link_width=16,
            user_clk_frequency=250e6,
            rc_straddle=True,
            rc_4tlp_straddle=True,
            max_payload_size=1024,
            enable_extended_tag=True,
            pf0_msix_enable=True,
            pf0_msix_table_offset=MSIX_TABLE,
            pf0_msix_pba_offset=MSIX_PENDING,
            **{f"{name}_bus": stream_bus(dut, name) for name in STREAMS},
            **{name: getattr(dut, name) for name in BLOCK_SIGNALS},
        )
        for bar, size in ((0, 8 << 20), (2, CARD_MEMORY_BYTES), (4, 1 << 30)):
            self.block.functions[0].configure_bar(bar, size, ext=True, prefetch=True)
        self.root.make_port().connect(self.block)

        self.memory = MemoryRegion(MEMORY_BYTES)
        self.memory[:] = random.randbytes(MEMORY_BYTES)
        self.base = 0x76_5432_1000_0000
        self.root.mem_address_space.register_region(self.memory, self.base)

        self.requests = []  # every read and write from the card
        self.reorder = False
        self.withhold = False
        self.tamper = lambda completion: [completion]  # what to send in its place
        for kind in READS | WRITES:
            self.root.register_rx_tlp_handler(kind, self._request)

    async def start(self):
        self.dut.pcie_tfc_nph_av.value = 15  # as the model would always say
        await RisingEdge(self.dut.user_reset)
        await self.cycles(2)
        self.block.cq_np_req_count = 0  # the model's reset forgets this
        await self.cycles(36)
        for coroutine in (self._complete(), self._framing("rq", 20), self._framing("cc", 0)):
            cocotb.start_soon(coroutine)
        await self.root.enumerate()
        self.function = self.root.find_device(self.block.functions[0].pcie_id)
        self.bar, self.card_memory, self.windows = self.function.bar_window[0:6:2]
        await self.function.enable_device()
        await self.set_device_control(self.extended_tags)
        await self.set_master(True)
        return self

    async def set_device_control(self, extended_tags):
        self.extended_tags = extended_tags
        control = size_code(self.max_read) << 12 | extended_tags << 8
        control |= size_code(self.max_payload) << 5
        await self.function.capability_write_word(PciCapId.EXP, 8, control)
        await self.cycles(80)

    async def set_master(self, enabled):
        await self.function.set_master(enabled)
        await self.cycles(4)

    def stall_streams(self, chance):
        block = self.block
        for stream in (block.rq_sink, block.rc_source, block.cq_source, block.cc_sink):
            stream.set_pause_generator(stalls(chance))

    def cycles(self, count):
        return ClockCycles(self.dut.user_clk, count)

    async def until(self, condition):
        while not condition():
            await self.cycles(4)

    def requests_of(self, kinds):
        return [tlp for tlp in self.requests if tlp.fmt_type in kinds]

    async def _request(self, tlp):
        self.requests.append(tlp)
        assert tlp.address % 4096 + 4 * tlp.length <= 4096, tlp
        assert tlp.attr == 0 and tlp.tc == 0, tlp
        if tlp.length == 1:
            assert tlp.last_be == 0, tlp
        else:
            assert tlp.first_be in (8, 12, 14, 15) and tlp.last_be in (1, 3, 7, 15), tlp
        if tlp.fmt_type in WRITES:
            assert len(tlp.data) == 4 * tlp.length <= self.max_payload, tlp
            await self.root.handle_mem_write_tlp(tlp)
        else:
            assert not tlp.data and 4 * tlp.length <= self.max_read, tlp
            assert self.extended_tags or tlp.tag < 32, tlp
            assert self.completions_due() <= COMPLETION_HEADERS, "the block's buffer could overflow"
            await self.root.handle_mem_read_tlp(tlp)

    def completions_due(self):
        """The most completions that the reads now open can bring."""
        reads = filter(None, self.block.active_request)
        return sum((tlp.address % 64 + 4 * tlp.length + 63) // 64 for tlp in reads)

    async def _complete(self):
        held = self.root.held
        while True:
            if not held:
                self.root.has_held.clear()
                await self.root.has_held.wait()
            if self.withhold or (self.reorder and random.random() < 0.5):
                await self.cycles(4)
                continue
            tag = random.choice(list(held)) if self.reorder else next(iter(held))
            completion = held[tag].popleft()
            if not held[tag]:
                del held[tag]
            for tlp in self.tamper(completion):
                await RootComplex.send(self.root, tlp)

    async def _framing(self, stream, offset):
        """A packet never pauses, and tuser's marks agree with tlast and tkeep."""
        valid, ready, last, keep, user = (
            getattr(self.dut, f"{stream}_t{name}")
            for name in ("valid", "ready", "last", "keep", "user")
        )
        first = True
        while True:
            await RisingEdge(self.dut.user_clk)
            if not valid.value:
                assert first, f"{stream} paused inside a packet"
                await RisingEdge(valid)
            elif ready.value:
                marks, ends = int(user.value) >> offset, bool(last.value)
                assert (marks & 0x3F, marks >> 6 & 3) == (first, ends)
                assert keep.value == ((2 << (marks >> 8 & 15)) - 1 if ends else 0xFFFF)
                first = ends
