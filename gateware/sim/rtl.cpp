// Drives the Verilated model, which is built either to write waveforms on request or to count
// coverage.
#include "gateware/sim/rtl.h"

#include <cerrno>
#include <cstring>

#include "Vnic.h"
#if VM_COVERAGE
#include <unistd.h>
#include <verilated_cov.h>
#else
#include <verilated_vcd_c.h>
#endif

namespace strata::sim
{
namespace
{

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lines are copied to ports as bytes");

struct Context : VerilatedContext {
    explicit Context(uint32_t power_on_seed)
    {
        constexpr int RANDOM_BITS = 2;
        threads(1);
        if (!power_on_seed) return;
        randReset(RANDOM_BITS);
        randSeed(static_cast<int>(power_on_seed));
    }
};

class Verilation : public Rtl
{
  public:
    explicit Verilation(uint32_t power_on_seed) : context_(power_on_seed), top_(&context_)
    {
    }

    void cycle(Cycle now, const Inputs &in, Outputs &out) override
    {
        set_clock(false);
        drive(now, in);
        set_clock(true);
        sample(out);
    }

    void flush_waves() override
    {
    }

  protected:
    void set_clock(bool high)
    {
        Verilated::threadContextp(&context_);
        top_.clk_i = high;
        top_.eval();
    }

    void drive(Cycle now, const Inputs &in)
    {
        top_.rst_i = in.reset;
        top_.now_i = now;
        top_.dma_ready_i = in.dma_ready;

        top_.mmio_valid_i = in.mmio_valid && !in.mmio.to_memory && !in.mmio.to_windows;
        top_.mmio_write_i = in.mmio.write;
        top_.mmio_whole_line_i = in.mmio.whole_line;
        top_.mmio_address_i = in.mmio.address & BAR_MASK;
        std::memcpy(top_.mmio_data_i.data(), in.mmio.data.data(), LINE_BYTES);

        drive_memory(in);
        drive_load_store(in);

        top_.completion_valid_i = in.completion_valid;
        top_.completion_last_i = in.completion.last;
        top_.completion_error_i = in.completion.error;
        top_.completion_tag_i = in.completion.tag;
        top_.completion_line_i = in.completion.line;
        std::memcpy(top_.completion_data_i.data(), in.completion.data.data(), LINE_BYTES);

        for (unsigned port = 0; port < ETHERNET_PORTS; port++)
            drive_mac(port, in.macs[port]);
    }

    void sample(Outputs &out)
    {
        out.idle = top_.idle_o;
        out.timer_due = top_.timer_armed_o ? top_.timer_due_o : NEVER;
        out.mmio_ready = top_.mmio_ready_o;
        out.mmio_read_valid = top_.mmio_read_valid_o;
        out.mmio_read = top_.mmio_read_o;

        sample_memory(out);
        sample_load_store(out);

        out.dma_valid = top_.dma_valid_o;
        if (out.dma_valid) {
            out.dma.write = top_.dma_write_o;
            out.dma.notify = top_.dma_notify_o;
            out.dma.last = top_.dma_last_o;
            out.dma.tag = top_.dma_tag_o;
            out.dma.length = top_.dma_length_o;
            out.dma.address = top_.dma_address_o;
            std::memcpy(out.dma.data.data(), top_.dma_data_o.data(), LINE_BYTES);
        }

        for (unsigned port = 0; port < ETHERNET_PORTS; port++)
            sample_mac(port, out.macs[port]);
    }

    void drive_mac(unsigned port, const MacInputs &in)
    {
        top_.link_up_i[port] = in.link_up;
        top_.tx_ready_i[port] = in.tx_ready;
        top_.rx_valid_i[port] = in.rx_valid;
        if (!in.rx_valid) return;
        top_.rx_last_i[port] = in.rx.last;
        top_.rx_bad_i[port] = in.rx.bad;
        top_.rx_bytes_i[port] = in.rx.bytes;
        std::memcpy(top_.rx_data_i[port].data(), in.rx.data.data(), LINE_BYTES);
    }

    void sample_mac(unsigned port, MacOutputs &out)
    {
        out.rx_ready = top_.rx_ready_o[port];
        out.tx_valid = top_.tx_valid_o[port];
        if (!out.tx_valid) return;
        out.tx.last = top_.tx_last_o[port];
        out.tx.bad = top_.tx_bad_o[port];
        out.tx.bytes = top_.tx_bytes_o[port];
        std::memcpy(out.tx.data.data(), top_.tx_data_o[port].data(), LINE_BYTES);
    }

    void drive_memory(const Inputs &in)
    {
        top_.bar_valid_i = in.mmio_valid && in.mmio.to_memory;
        top_.bar_line_i = (in.mmio.memory_offset & MEMORY_MASK) / LINE_BYTES;
        top_.bar_strobes_i = in.mmio.strobes;

        const FromMemory &memory = in.memory;
        top_.memory_pages_i = memory.pages;
        top_.memory_aw_ready_i = memory.aw_ready;
        top_.memory_w_ready_i = memory.w_ready;
        top_.memory_b_valid_i = memory.b_valid;
        top_.memory_b_response_i = memory.b_response;
        top_.memory_ar_ready_i = memory.ar_ready;
        top_.memory_r_valid_i = memory.r_valid;
        if (!memory.r_valid) return;
        top_.memory_r_last_i = memory.r.last;
        top_.memory_r_id_i = memory.r.id;
        top_.memory_r_response_i = memory.r.response;
        std::memcpy(top_.memory_r_data_i.data(), memory.r.data.data(), LINE_BYTES);
    }

    // Unpacks a memory_burst_t.
    static MemoryBurst burst_of(uint64_t bits)
    {
        auto field = [=](unsigned from, unsigned width) {
            return static_cast<uint8_t>(bits >> from & ((1U << width) - 1));
        };
        return {field(53, 5), field(5, 8), field(2, 3), field(0, 2), bits >> 13 & MEMORY_MASK};
    }

    void sample_memory(Outputs &out)
    {
        if (top_.bar_valid_i) out.mmio_ready = top_.bar_ready_o;
        out.memory_answer_valid = top_.bar_answer_valid_o;
        if (out.memory_answer_valid) {
            out.memory_answer.error = top_.bar_answer_error_o;
            std::memcpy(out.memory_answer.data.data(), top_.bar_answer_data_o.data(), LINE_BYTES);
        }

        ToMemory &memory = out.memory;
        memory.b_ready = top_.memory_b_ready_o;
        memory.r_ready = top_.memory_r_ready_o;
        memory.aw_valid = top_.memory_aw_valid_o;
        memory.ar_valid = top_.memory_ar_valid_o;
        memory.w_valid = top_.memory_w_valid_o;
        if (memory.aw_valid) memory.aw = burst_of(top_.memory_aw_o);
        if (memory.ar_valid) memory.ar = burst_of(top_.memory_ar_o);
        if (!memory.w_valid) return;
        memory.w.last = top_.memory_w_last_o;
        memory.w.strobes = top_.memory_w_strobes_o;
        std::memcpy(memory.w.data.data(), top_.memory_w_data_o.data(), LINE_BYTES);
    }

    static uint32_t pack(bool valid, const AxiBurst &burst)
    {
        if (!valid) return 0;
        return 1U << 21 | burst.id << 13 | (burst.beats - 1) << 5 | burst.size << 2 | burst.kind;
    }

    void drive_load_store(const Inputs &in)
    {
        top_.window_valid_i = in.mmio_valid && in.mmio.to_windows;
        top_.window_address_i = (in.mmio.address & WINDOWS_MASK) / 8;
        top_.window_strobes_i = in.mmio.strobes;

        const LoadStoreInputs &axi = in.load_store;
        top_.load_ar_i = pack(axi.ar_valid, axi.ar);
        top_.load_araddr_i = axi.ar.address & LOAD_STORE_MASK;
        top_.load_rready_i = axi.r_ready;
        top_.store_aw_i = pack(axi.aw_valid, axi.aw);
        top_.store_awaddr_i = axi.aw.address & LOAD_STORE_MASK;
        top_.store_bready_i = axi.b_ready;
        top_.store_wvalid_i = axi.w_valid;
        if (!axi.w_valid) return;
        top_.store_wstrb_i = axi.w.strobes;
        std::memcpy(top_.store_wdata_i.data(), axi.w.data.data(), LINE_BYTES);
    }

    void sample_load_store(Outputs &out)
    {
        if (top_.window_valid_i) out.mmio_ready = true;
        LoadStoreOutputs &axi = out.load_store;
        axi.ar_ready = top_.load_arready_o;
        axi.aw_ready = top_.store_awready_o;
        axi.w_ready = top_.store_wready_o;
        axi.b_valid = top_.store_bvalid_o;
        axi.b = {top_.store_bid_o, static_cast<AxiResponse>(top_.store_bresp_o)};
        axi.r_valid = top_.load_rvalid_o;
        if (!axi.r_valid) return;
        axi.r.id = top_.load_rid_o;
        axi.r.response = static_cast<AxiResponse>(top_.load_rresp_o);
        axi.r.last = top_.load_rlast_o;
        std::memcpy(axi.r.data.data(), top_.load_rdata_o.data(), LINE_BYTES);
    }

    static constexpr uint32_t WINDOWS_MASK = (1 << 30) - 1;
    static constexpr uint64_t LOAD_STORE_MASK = (1ULL << 46) - 1;
    static constexpr uint64_t MEMORY_MASK = (1ULL << 40) - 1;
    static constexpr uint32_t BAR_MASK = (1 << 23) - 1;

    Context context_;
    Vnic top_;
};

#if VM_COVERAGE

// Leaves each card's counts in the working directory, for verilator_coverage to merge.
class Covered : public Verilation
{
  public:
    using Verilation::Verilation;

    ~Covered() override
    {
        static unsigned cards;
        std::string file =
            "card-" + std::to_string(getpid()) + "-" + std::to_string(cards++) + ".dat";
        Verilated::threadContextp(&context_);
        context_.coveragep()->write(file.c_str());
    }
};

#else

class Traced : public Verilation
{
  public:
    Traced(const std::string &path, uint32_t power_on_seed) : Verilation(power_on_seed)
    {
        constexpr int ALL_LEVELS = 99;
        context_.traceEverOn(true);
        top_.trace(&file_, ALL_LEVELS);
        file_.open(path.c_str());
        if (!file_.isOpen())
            throw std::runtime_error("cannot write the waveform " + path + ": " +
                                     std::strerror(errno) +
                                     "; name a file in a folder that you can write to");
    }

    // A reset takes no simulated time, and is left out.
    void cycle(Cycle now, const Inputs &in, Outputs &out) override
    {
        drive(now, in);
        set_clock(true);
        sample(out);
        if (!in.reset) file_.dump(now * NANOSECONDS_PER_CYCLE);
        set_clock(false);
        if (!in.reset) file_.dump(now * NANOSECONDS_PER_CYCLE + NANOSECONDS_PER_CYCLE / 2);
    }

    void flush_waves() override
    {
        file_.flush();
    }

  private:
    VerilatedVcdC file_;
};

#endif

} // namespace

std::unique_ptr<Rtl> Rtl::create(const std::string &waves, uint32_t power_on_seed)
{
#if VM_COVERAGE
    if (!waves.empty())
        throw std::runtime_error("this build counts coverage and has no waveforms; use the other");
    return std::make_unique<Covered>(power_on_seed);
#else
    if (!waves.empty()) return std::make_unique<Traced>(waves, power_on_seed);
    return std::make_unique<Verilation>(power_on_seed);
#endif
}

} // namespace strata::sim
