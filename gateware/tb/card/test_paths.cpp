// Order between host memory, card memory and the application, which are separate paths at the
// target.
#include "gateware/tb/card/group.h"
#include "gateware/tb/card/pair.h"

namespace strata::tb
{
namespace
{

constexpr sim::Cycle SLOW = 3000;

Region &add_card_region(Host &host)
{
    RegionOptions options;
    options.page_order = 0;
    options.on_card = true;
    return host.add_region(options);
}

// At the instant when each signal shows, its data must.
void signal_across(Pair &pair, Region &data, Region &flag)
{
    flag.pages_access.after_write = [&] { data.check_all(); };
    for (unsigned i = 0; i < 8; i++) {
        data.expect_copy(0, pair.local.model(i), 300);
        flag.expect_atomic(0, 8, STRATA_NIC_ATOMIC_SWAP, i);
        pair.queue->post(
            put(pair.link.near, data.at(0), pair.local.at(i), 300)
                .then(atomic(pair.link.near, flag.at(0), 8, STRATA_NIC_ATOMIC_SWAP, i)));
        pair.queue->finish();
        pair.rig.check_memory();
    }
    EXPECT(pair.far.counter(STRATA_NIC_COUNTER_PATH_CHANGES) >= 8);
}

// A flush goes to the memory that was written last. The first put draws one at once, so the last
// two share the next.
void complete_after_the_host(Pair &pair, const Descriptor &last)
{
    pair.far.card.bus.options.linger = SLOW;
    for (unsigned round = 0; round < 4; round++) {
        for (unsigned i = 0; i < 4; i++)
            pair.queue->write(pair.put_word(8 * i));
        pair.queue->write(last);
        pair.queue->finish();
        pair.rig.check_memory();
    }
}

} // namespace

CARD_TEST(order_card_memory_follows_host_memory)
{
    Pair pair(rig, {});
    pair.far.card.bus.options.linger = SLOW;
    signal_across(pair, pair.remote, add_card_region(pair.far));
}

CARD_TEST(order_host_memory_follows_card_memory)
{
    Pair pair(rig, {});
    pair.far.card.memory.options.delay = SLOW;
    signal_across(pair, add_card_region(pair.far), pair.remote);
}

CARD_TEST(order_completion_covers_both_memories)
{
    Pair pair(rig, {});
    Region &on_card = add_card_region(pair.far);
    const uint64_t word = rig.random.next();
    on_card.expect_copy(0, &word, sizeof word);
    complete_after_the_host(pair, put_inline(pair.link.near, on_card.at(0), &word, sizeof word));
}

CARD_TEST(order_completion_covers_the_host_and_the_application)
{
    Pair pair(rig, {});
    uint32_t key = add_application_region(pair.far, 0, STRATA_NIC_LINE_BYTES, ALL_RIGHTS);
    complete_after_the_host(pair, put_inline(pair.link.near, {key, 0}, "x", 1));
}

} // namespace strata::tb
