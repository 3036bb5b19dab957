// Takes the card's bursts, and answers each when its time has come. Reads see the memory as it was
// when they were asked, so one that is sent too early shows.
#include "gateware/sim/card_memory.h"

#include <algorithm>
#include <tuple>

namespace strata::sim
{
namespace
{

constexpr unsigned PAGE_BYTES = 4096, LINE_ORDER = 6, INCREMENTING = 1, OKAY = 0, SLVERR = 2;
constexpr size_t MOST_WAITING = 80; // more than the card may have outstanding

void require(bool holds, const char *otherwise)
{
    if (!holds) throw PortViolation(otherwise);
}

bool same(const MemoryBurst &a, const MemoryBurst &b)
{
    return std::tie(a.id, a.length, a.size, a.burst, a.address) ==
           std::tie(b.id, b.length, b.size, b.burst, b.address);
}

bool same(const MemoryWriteBeat &a, const MemoryWriteBeat &b)
{
    return std::tie(a.last, a.strobes, a.data) == std::tie(b.last, b.strobes, b.data);
}

template <typename Item>
void hold(std::optional<Item> &held, bool valid, bool ready, const Item &item,
          const char *otherwise)
{
    require(!held || (valid && same(*held, item)), otherwise);
    held.reset();
    if (valid && !ready) held = item;
}

} // namespace

CardMemory::CardMemory(const Cycle &now, const CardMemoryOptions &initial, uint64_t seed)
    : options(initial), now_(now), random_(seed)
{
}

const CardMemoryCounts &CardMemory::counts() const
{
    return counts_;
}

bool CardMemory::busy() const
{
    return offering_read_ || offering_response_ || !reads_.empty() || !writes_.empty() ||
           !addresses_.empty() || !beats_.empty();
}

Cycle CardMemory::due()
{
    return now_ + options.delay + random_.between(0, options.jitter);
}

void CardMemory::check_burst(const MemoryBurst &burst) const
{
    uint64_t bytes = (burst.length + 1ULL) * LINE_BYTES;
    require(burst.size == LINE_ORDER && burst.burst == INCREMENTING &&
                burst.address % LINE_BYTES == 0,
            "an AXI burst is not of whole lines");
    require(burst.address % PAGE_BYTES + bytes <= PAGE_BYTES, "an AXI burst crosses 4 KiB");
    require(burst.address + bytes <= options.bytes, "an AXI burst is outside the card's memory");
}

void CardMemory::start_read(const MemoryBurst &burst)
{
    check_burst(burst);
    for (const Read &other : reads_)
        require(other.beats.front().id != burst.id, "an AXI read has the ID of an unanswered one");
    Read read{due(), {}};
    for (unsigned i = 0; i <= burst.length; i++) {
        MemoryReadBeat beat{i == burst.length, burst.id, OKAY, {}};
        if (!options.cells->read(burst.address + uint64_t{i} * LINE_BYTES, beat.data.data(),
                                 LINE_BYTES))
            beat.response = SLVERR;
        read.beats.push_back(beat);
    }
    counts_.reads++;
    counts_.lines_read += read.beats.size();
    reads_.push_back(std::move(read));
}

void CardMemory::offer_read_beat(FromMemory &in)
{
    auto chosen = reads_.end();
    for (auto read = reads_.begin(); read != reads_.end(); ++read) {
        if (read->due > now_) continue;
        chosen = read;
        if (!options.jitter || random_.chance(0.5)) break;
    }
    if (chosen == reads_.end()) return;
    offering_read_ = true;
    in.r = chosen->beats.front();
    chosen->beats.pop_front();
    if (chosen->beats.empty()) reads_.erase(chosen);
}

// Data may come before its address, or after.
void CardMemory::join_write()
{
    if (addresses_.empty() || beats_.size() <= addresses_.front().length) return;
    auto end = beats_.begin() + addresses_.front().length + 1;
    for (auto beat = beats_.begin(); beat != end; ++beat)
        require(beat->last == (beat + 1 == end), "an AXI write has the wrong number of beats");
    writes_.push_back({due(), addresses_.front().address, {beats_.begin(), end}});
    beats_.erase(beats_.begin(), end);
    addresses_.pop_front();
    require(writes_.size() < MOST_WAITING, "the card has too many AXI writes outstanding");
}

// Each run of enabled bytes is one store, so no other byte is touched.
bool CardMemory::land(const Write &write)
{
    bool stored = true;
    uint64_t line = write.address;
    for (const MemoryWriteBeat &beat : write.beats) {
        for (unsigned from = 0, to = 0; from < LINE_BYTES; from = ++to) {
            while (to < LINE_BYTES && (beat.strobes >> to & 1))
                to++;
            if (to > from) stored &= options.cells->write(line + from, &beat.data[from], to - from);
        }
        line += LINE_BYTES;
    }
    counts_.writes++;
    counts_.lines_written += write.beats.size();
    return stored;
}

void CardMemory::drive(FromMemory &in, double stall)
{
    in.pages = options.bytes / PAGE_BYTES;
    in.aw_ready = !random_.chance(stall);
    in.w_ready = !random_.chance(stall);
    in.ar_ready = !random_.chance(stall);
    if (!offering_read_ && !reads_.empty() && !random_.chance(stall)) offer_read_beat(in);
    if (!offering_response_ && !writes_.empty() && writes_.front().due <= now_ &&
        !random_.chance(stall)) {
        offering_response_ = true;
        in.b_response = land(writes_.front()) ? OKAY : SLVERR;
        writes_.pop_front();
    }
    in.r_valid = offering_read_;
    in.b_valid = offering_response_;
}

void CardMemory::check_held(const FromMemory &in, const ToMemory &out)
{
    hold(held_aw_, out.aw_valid, in.aw_ready, out.aw, "AW changed before it was taken");
    hold(held_w_, out.w_valid, in.w_ready, out.w, "W changed before it was taken");
    hold(held_ar_, out.ar_valid, in.ar_ready, out.ar, "AR changed before it was taken");
}

void CardMemory::take(const FromMemory &in, const ToMemory &out)
{
    check_held(in, out);
    if (out.r_ready) offering_read_ = false;
    if (out.b_ready) offering_response_ = false;
    if (out.ar_valid && in.ar_ready) start_read(out.ar);
    if (out.aw_valid && in.aw_ready) {
        check_burst(out.aw);
        require(out.aw.id == 0, "an AXI write has an ID, so it could pass another");
        addresses_.push_back(out.aw);
    }
    if (out.w_valid && in.w_ready) beats_.push_back(out.w);
    join_write();
}

} // namespace strata::sim
