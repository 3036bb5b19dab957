// Draws operations, applies them to the model, and checks each as soon as it is known to be done.
#include "gateware/tb/card/stream.h"

#include <algorithm>
#include <cstring>

#include "gateware/tb/card/expect.h"

namespace strata::tb
{
namespace
{

constexpr uint64_t HOT_BYTES = 192; // where operations meet often

// Crosses the end of a page, whatever the page's size.
RegionOptions draw_region(sim::Random &random, uint64_t bytes)
{
    constexpr uint8_t ORDERS[] = {12, 12, 12, 13, 16, 21, 30};
    uint8_t order = ORDERS[random.below(std::size(ORDERS))];
    uint64_t page = 1ULL << order;
    uint64_t in_first = random.between(1, std::min(page, random.chance(0.5) ? HOT_BYTES : bytes));
    return {bytes, static_cast<uint32_t>(page - in_first), order};
}

RegionOptions draw_memory(sim::Random &random, RegionOptions options, double on_card)
{
    options.on_card = random.chance(on_card);
    if (!options.on_card) return options;
    options.table_on_card = random.chance(0.5);
    if (random.chance(0.5)) {
        options.page_order = 0;
        options.start %= STRATA_NIC_PAGE_BYTES;
    }
    return options;
}

uint64_t low_bytes(uint64_t value, unsigned bytes)
{
    return bytes < 8 ? value & ((1ULL << 8 * bytes) - 1) : value;
}

} // namespace

bool Stream::Span::overlaps(const Span &other) const
{
    return length && other.length && offset < other.offset + other.length &&
           other.offset < offset + length;
}

Stream::Stream(sim::Random &random, Queue &queue, Host &near, Host &far, uint16_t channel,
               Tally &tally, const StreamOptions &options)
    : random_(random), queue_(queue), channel_(channel), tally_(tally), options_(options),
      local_(near.add_region(
          draw_memory(random, draw_region(random, options.region_bytes), options.on_card))),
      remote_(far.add_region(
          draw_memory(random, draw_region(random, options.region_bytes), options.on_card))),
      signal_(far.add_region(draw_memory(random, {sizeof signals_}, options.on_card)))
{
    signal_.store(0, &signals_, sizeof signals_);
    signal_.pages_access.after_write = [this] { check_signalled(); };
}

size_t Stream::outstanding() const
{
    return outstanding_.size();
}

uint64_t Stream::atomics() const
{
    return atomics_;
}

uint32_t Stream::draw_length()
{
    uint64_t kind = random_.below(16);
    uint64_t length = kind < 6    ? random_.between(1, 70)
                      : kind < 12 ? random_.between(1, 600)
                      : kind < 14 ? random_.between(1, 10) * 64 + random_.between(0, 2) - 1
                      : kind < 15 ? random_.between(1, 2) * options_.mtu + random_.between(0, 8) - 4
                                  : random_.between(1, options_.longest);
    return std::min<uint64_t>(length, options_.longest);
}

uint64_t Stream::draw_offset(const Region &region, uint64_t length)
{
    uint64_t last = region.size() - length, kind = random_.below(16);
    if (kind < 6) return random_.below(HOT_BYTES);
    if (kind < 7) return random_.chance(0.5) ? 0 : last;
    uint64_t offset = random_.between(0, last), lane = region.at(offset).address % 64;
    return kind < 9 && offset >= lane ? offset - lane : offset;
}

// A get may see a later write, so no write follows a get that is outstanding on the same bytes.
bool Stream::admit(const Operation &operation)
{
    for (const Operation &earlier : outstanding_)
        if (earlier.local.overlaps(operation.local) || earlier.read.overlaps(operation.written))
            return false;
    for (Operation &earlier : outstanding_)
        earlier.overwritten |= earlier.written.overlaps(operation.written);
    outstanding_.push_back(operation);
    return true;
}

std::optional<Descriptor> Stream::draw(uint8_t receipt)
{
    uint8_t maybe = random_.chance(0.5) ? receipt : 0;
    uint64_t kind = random_.below(16);
    if (kind < 3) return draw_put(false, false, maybe);
    if (kind < 6) return draw_put(true, false, 0);
    if (kind < 8) return draw_put(kind == 7, true, maybe);
    if (kind < 10) return draw_get(maybe);
    if (kind < 11) return receipt ? draw_small_get(receipt) : std::nullopt;
    if (kind < 14) return draw_atomic(maybe);
    return draw_increment(maybe);
}

std::optional<Descriptor> Stream::draw_put(bool is_inline, bool signals, uint8_t receipt)
{
    uint32_t most_inline = signals ? STRATA_NIC_SIGNAL_INLINE_BYTES : STRATA_NIC_INLINE_BYTES;
    uint32_t length = is_inline ? random_.between(1, most_inline) : draw_length();
    Operation operation;
    operation.written = {draw_offset(remote_, length), length};
    if (!is_inline) operation.local = {draw_offset(local_, length), length};
    operation.receipt = receipt;
    if (!admit(operation)) return std::nullopt;

    Place to = remote_.at(operation.written.offset);
    Descriptor descriptor;
    if (is_inline) {
        uint8_t data[STRATA_NIC_INLINE_BYTES];
        fill_randomly(random_, data, sizeof data);
        remote_.expect_copy(operation.written.offset, data, length);
        descriptor = put_inline(channel_, to, data, length);
        // What follows the data must not matter.
        std::memcpy(descriptor.data, data, sizeof data);
    } else {
        remote_.expect_copy(operation.written.offset, local_.model(operation.local.offset), length);
        descriptor = put(channel_, to, local_.at(operation.local.offset), length);
    }
    if (signals) return add_signal(descriptor, receipt);
    return is_inline ? descriptor : descriptor.with_receipt(receipt);
}

Descriptor Stream::add_signal(const Descriptor &put, uint8_t receipt)
{
    Operation &operation = outstanding_.back();
    operation.signal = ++signals_;
    operation.value_bytes = random_.chance(0.8) ? 8 : 4;
    unsigned how = random_.chance(0.5) ? STRATA_NIC_ATOMIC_ADD : STRATA_NIC_ATOMIC_SWAP;
    uint64_t operand = how == STRATA_NIC_ATOMIC_ADD ? 1 : signals_;
    operation.value = signal_.expect_atomic(0, operation.value_bytes, how, operand);
    atomics_++;
    return put.then(
        atomic(channel_, signal_.at(0), operation.value_bytes, how, operand).with_receipt(receipt));
}

std::optional<Descriptor> Stream::draw_get(uint8_t receipt)
{
    uint32_t length = draw_length();
    Operation operation;
    operation.read = {draw_offset(remote_, length), length};
    operation.local = {draw_offset(local_, length), length};
    operation.receipt = receipt;
    if (!admit(operation)) return std::nullopt;
    local_.expect_copy(operation.local.offset, remote_.model(operation.read.offset), length);
    return get(channel_, local_.at(operation.local.offset), remote_.at(operation.read.offset),
               length)
        .with_receipt(receipt);
}

std::optional<Descriptor> Stream::draw_small_get(uint8_t receipt)
{
    Operation operation;
    operation.value_bytes = random_.between(1, STRATA_NIC_SMALL_GET_BYTES);
    operation.read = {draw_offset(remote_, operation.value_bytes), operation.value_bytes};
    operation.receipt = receipt;
    std::memcpy(&operation.value, remote_.model(operation.read.offset), operation.value_bytes);
    if (!admit(operation)) return std::nullopt;
    return get_small(channel_, remote_.at(operation.read.offset), operation.value_bytes, receipt);
}

std::optional<Descriptor> Stream::draw_atomic(uint8_t receipt)
{
    unsigned width = random_.chance(0.5) ? 4 : 8, how = random_.between(0, STRATA_NIC_ATOMIC_XOR);
    uint64_t offset = draw_offset(remote_, 2 * width);
    offset += -remote_.at(offset).address % width;
    Operation operation;
    operation.written = {offset, width};
    operation.receipt = receipt;
    operation.value_bytes = width;
    if (!admit(operation)) return std::nullopt;

    // Right, or wrong by a bit. Above a 32-bit word it is always random.
    uint64_t operand = random_.next(), expected = random_.next();
    std::memcpy(&expected, remote_.model(offset), width);
    if (random_.chance(0.5)) expected ^= 1ULL << random_.below(8 * width);
    outstanding_.back().value = remote_.expect_atomic(offset, width, how, operand, expected);
    atomics_++;
    return atomic(channel_, remote_.at(offset), width, how, operand, expected)
        .with_receipt(receipt);
}

Descriptor Stream::draw_increment(uint8_t receipt)
{
    Operation &operation = outstanding_.emplace_back();
    unsigned counter = random_.below(Tally::COUNTERS);
    operation.counter = counter;
    operation.receipt = receipt;
    atomics_++;
    return tally_.increment(channel_, counter).with_receipt(receipt);
}

void Stream::check_written(const Operation &operation) const
{
    if (!operation.overwritten) remote_.check(operation.written.offset, operation.written.length);
}

// At the instant that a signal shows, its put and every write before that must show too.
void Stream::check_signalled()
{
    uint64_t seen = signal_.word(0);
    auto signaller = std::find_if(outstanding_.begin(), outstanding_.end(),
                                  [=](const Operation &each) { return each.signal == seen; });
    EXPECT(signaller != outstanding_.end());
    std::for_each(outstanding_.begin(), signaller + 1,
                  [&](const Operation &each) { check_written(each); });
}

void Stream::retire(size_t count, std::vector<uint8_t> &free_receipts)
{
    EXPECT(count <= outstanding_.size());
    for (; count; count--, outstanding_.pop_front()) {
        const Operation &operation = outstanding_.front();
        check_written(operation);
        EXPECT(signal_.word(0) >= operation.signal);
        // The buffer is the program's again, so the card may neither write it nor depend on it.
        local_.check(operation.local.offset, operation.local.length);
        local_.scramble(operation.local.offset, operation.local.length);
        if (!operation.receipt) continue;

        strata_nic_receipt &receipt = queue_.receipt(operation.receipt);
        EXPECT_EQ(receipt.done, 1);
        EXPECT_EQ(receipt.error, STRATA_NIC_ERROR_NONE);
        EXPECT_EQ(low_bytes(receipt.value, operation.value_bytes), operation.value);
        if (operation.counter) tally_.note_fetched(*operation.counter, receipt.value);
        receipt = {};
        free_receipts.push_back(operation.receipt);
    }
}

void Stream::retire_receipted(std::vector<uint8_t> &free_receipts)
{
    auto last = std::find_if(outstanding_.rbegin(), outstanding_.rend(), [&](const auto &each) {
        return each.receipt && queue_.receipt(each.receipt).done;
    });
    retire(outstanding_.rend() - last, free_receipts);
}

} // namespace strata::tb
