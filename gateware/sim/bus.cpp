// The bus's packets in flight, each in a queue with the time at which it arrives.
#include "gateware/sim/bus.h"

#include <algorithm>
#include <cstring>

namespace strata::sim
{
namespace
{

constexpr unsigned MAX_READ = 512;
constexpr unsigned BUFFER_BYTES = 2048; // of packets that wait in the card for the link

void require(bool holds, const char *otherwise)
{
    if (!holds) throw PortViolation(otherwise);
}

unsigned lines_touched(uint64_t address, unsigned length)
{
    return (address % LINE_BYTES + length + LINE_BYTES - 1) / LINE_BYTES;
}

} // namespace

Bus::Bus(const Cycle &now, HostMemory &memory, const BusOptions &initial, uint64_t seed)
    : options(initial), now_(now), memory_(memory), random_(seed)
{
}

// A payload is whole 4-byte words, and the completion of a flush has one.
unsigned Bus::packet_bytes(uint64_t address, unsigned length)
{
    return OVERHEAD + (address % 4 + std::max(length, 1U) + 3) / 4 * 4;
}

void Bus::send_access(const MmioRequest &request, unsigned payload)
{
    accesses_.push_back({to_card_.send(now_, OVERHEAD + payload) + options.mmio_delay, request});
}

void Bus::write(uint32_t offset, uint64_t value)
{
    MmioRequest request{true, false, offset, {}};
    std::memcpy(request.data.data(), &value, sizeof value);
    send_access(request, sizeof value);
}

void Bus::push(uint32_t offset, const void *line)
{
    MmioRequest request{true, true, offset, {}};
    std::memcpy(request.data.data(), line, LINE_BYTES);
    send_access(request, LINE_BYTES);
}

void Bus::read(uint32_t offset, ReadHandler done)
{
    read_handlers_.push_back(std::move(done));
    send_access({false, false, offset, {}}, 0);
}

void Bus::store_memory(uint64_t offset, const void *data, unsigned length)
{
    unsigned lane = offset % LINE_BYTES;
    if (!length || lane + length > LINE_BYTES)
        throw std::invalid_argument("a store to card memory must stay inside a line");
    MmioRequest request{true, false, 0, {}};
    request.to_memory = true;
    request.memory_offset = offset;
    request.strobes = UINT64_MAX >> (LINE_BYTES - length) << lane;
    request.data.fill(0xdb); // lanes outside the store must not look useful
    std::memcpy(&request.data[lane], data, length);
    send_access(request, packet_bytes(offset, length) - OVERHEAD);
}

void Bus::load_memory(uint64_t offset, unsigned length, LoadHandler done)
{
    MmioRequest request{false, false, 0, {}};
    request.to_memory = true;
    request.memory_offset = offset;
    loads_.push_back({packet_bytes(offset, length), std::move(done)});
    send_access(request, 0);
}

void Bus::window_store(uint32_t offset, const void *data, unsigned length)
{
    uint64_t word = 0xdbdbdbdbdbdbdbdb; // lanes outside the store must not look useful
    unsigned lane = offset % sizeof word;
    if (!length || lane + length > sizeof word)
        throw std::invalid_argument("a store to a window must stay inside an aligned 8 bytes");
    std::memcpy(reinterpret_cast<char *>(&word) + lane, data, length);
    window_store_lanes(offset, word, ((1U << length) - 1) << lane);
}

void Bus::window_store_lanes(uint32_t offset, uint64_t word, uint8_t strobes)
{
    MmioRequest request{true, false, offset, {}};
    request.to_windows = true;
    request.strobes = strobes;
    std::memcpy(request.data.data(), &word, sizeof word);
    send_access(request, strobes & 0x0f && strobes & 0xf0 ? 8 : 4);
}

void Bus::window_load(uint32_t offset, ReadHandler done)
{
    MmioRequest request{false, false, offset, {}};
    request.to_windows = true;
    read_handlers_.push_back(std::move(done));
    send_access(request, 0);
}

size_t Bus::accesses_waiting() const
{
    return accesses_.size();
}

const BusCounts &Bus::counts() const
{
    return counts_;
}

uint64_t Bus::bytes_to_card() const
{
    return to_card_.bytes_carried();
}

uint64_t Bus::bytes_to_host() const
{
    return to_host_.bytes_carried();
}

const MmioRequest *Bus::access() const
{
    return !accesses_.empty() && accesses_.front().due <= now_ ? &accesses_.front().item : nullptr;
}

void Bus::take_access()
{
    accesses_.pop_front();
}

void Bus::send_answer(unsigned bytes, std::function<void()> deliver)
{
    Cycle due = to_host_.send(now_, bytes) + options.write_delay;
    answers_.push_back({due, {std::move(deliver), counts_.writes + writes_.size()}});
}

void Bus::answer_read(uint64_t value)
{
    require(!read_handlers_.empty(), "the card answered a read that nobody made");
    send_answer(OVERHEAD + sizeof value,
                [value, done = std::move(read_handlers_.front())] { done(value); });
    read_handlers_.pop_front();
}

void Bus::answer_load(const MemoryAnswer &answer)
{
    require(!loads_.empty(), "the card answered a load that nobody made");
    send_answer(loads_.front().packet_bytes,
                [answer, done = std::move(loads_.front().done)] { done(answer); });
    loads_.pop_front();
}

bool Bus::accepts_dma() const
{
    return reads_outstanding_ < options.tags && to_host_.bytes_waiting(now_) < BUFFER_BYTES;
}

void Bus::request(const DmaRequest &beat)
{
    if (beat.write)
        request_write(beat);
    else
        request_read(beat);
}

void Bus::request_read(const DmaRequest &beat)
{
    require(beats_formed_ == 0, "the card began a DMA read inside a write");
    require(beat.address % MAX_READ + beat.length <= MAX_READ, "a DMA read crosses 512 bytes");
    require(!tags_in_use_[beat.tag], "a DMA read has the tag of one that is outstanding");
    tags_in_use_[beat.tag] = true;
    reads_outstanding_++;
    (beat.length ? counts_.reads : counts_.flushes)++;
    Cycle due = to_host_.send(now_, OVERHEAD) + options.write_delay;
    reads_.emplace(due + random_.between(0, options.read_jitter),
                   Read{beat.address, beat.length, beat.tag, counts_.writes + writes_.size()});
}

void Bus::request_write(const DmaRequest &beat)
{
    unsigned start = beat.address % MAX_PAYLOAD;
    if (beats_formed_ == 0) {
        require(beat.length && start + beat.length <= MAX_PAYLOAD,
                "a DMA write is empty or crosses 256 bytes");
        forming_.address = beat.address;
        forming_.length = beat.length;
        forming_.notify = beat.notify;
    }
    require(beat.address == forming_.address && beat.length == forming_.length &&
                beat.notify == forming_.notify,
            "a DMA write changed between its beats");
    std::memcpy(&forming_.window[(start / LINE_BYTES + beats_formed_) * LINE_BYTES],
                beat.data.data(), LINE_BYTES);
    require(beat.last == (++beats_formed_ == lines_touched(beat.address, beat.length)),
            "a DMA write has the wrong number of beats");
    if (!beat.last) return;

    beats_formed_ = 0;
    Cycle due = to_host_.send(now_, packet_bytes(beat.address, beat.length)) + options.write_delay;
    if (options.linger) due += random_.between(0, options.linger);
    writes_.push_back({due, forming_});
}

void Bus::commit_write()
{
    const Write &write = writes_.front().item;
    bool notify = write.notify;
    if (!memory_.write(write.address, &write.window[write.address % MAX_PAYLOAD], write.length))
        counts_.lost_writes++;
    counts_.writes++;
    writes_.pop_front();
    if (!notify) return;
    counts_.interrupts++;
    if (on_interrupt) on_interrupt();
}

void Bus::commit_writes(uint64_t count)
{
    while (counts_.writes < count)
        commit_write();
}

// Sends one completion of a read that has reached memory, and leaves the rest for later.
void Bus::serve(Read read)
{
    commit_writes(read.writes_before);

    unsigned start = read.address % MAX_PAYLOAD;
    unsigned end = (start / LINE_BYTES + 1) * LINE_BYTES;
    while (end < MAX_PAYLOAD && !random_.chance(options.split))
        end += LINE_BYTES;
    unsigned length = std::min(read.length, end - start);

    std::array<uint8_t, MAX_PAYLOAD> window;
    window.fill(0xdb); // lanes outside the read must not look useful
    bool failed = length && !memory_.read(read.address, &window[start], length);
    bool finished = failed || length == read.length;
    counts_.failed_reads += failed;

    unsigned bytes = failed ? OVERHEAD : packet_bytes(read.address, length);
    Cycle due = to_card_.start(now_) + options.read_delay - options.write_delay;
    to_card_.send(now_, bytes);
    unsigned lines = failed || !length ? 1 : lines_touched(read.address, length);
    for (unsigned i = 0; i < lines; i++) {
        auto line = static_cast<uint8_t>((read.address / LINE_BYTES + i) % (MAX_READ / LINE_BYTES));
        DmaCompletion beat{finished && i == lines - 1, failed, read.tag, line, {}};
        std::memcpy(beat.data.data(), &window[(start / LINE_BYTES + i) * LINE_BYTES], LINE_BYTES);
        completions_.push_back({due + i, beat});
    }
    if (finished) return;
    read.address += length;
    read.length -= length;
    reads_.emplace(now_ + random_.between(0, options.read_jitter), read);
}

bool Bus::take_completion(DmaCompletion &beat)
{
    if (completions_.empty() || completions_.front().due > now_) return false;
    beat = completions_.front().item;
    completions_.pop_front();
    if (beat.last) {
        tags_in_use_[beat.tag] = false;
        reads_outstanding_--;
    }
    return true;
}

void Bus::advance()
{
    while (!writes_.empty() && writes_.front().due <= now_)
        commit_write();
    while (!reads_.empty() && reads_.begin()->first <= now_)
        serve(reads_.extract(reads_.begin()).mapped());
    while (!answers_.empty() && answers_.front().due <= now_) {
        Answer answer = std::move(answers_.front().item);
        answers_.pop_front();
        commit_writes(answer.writes_before);
        answer.deliver();
    }
}

Cycle Bus::next_event() const
{
    auto first = [](const auto &queue) { return queue.empty() ? NEVER : queue.front().due; };
    return std::min({first(accesses_), first(answers_), first(writes_), first(completions_),
                     reads_.empty() ? NEVER : reads_.begin()->first});
}

} // namespace strata::sim
