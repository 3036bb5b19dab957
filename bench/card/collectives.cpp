// Barriers by the cards against the library's own, on the same bus and wire. Neither is charged any
// time for the CPU.
#include <algorithm>
#include <cstdio>

#include "bench/card/report.h"
#include "gateware/tb/card/group.h"

namespace strata::tb
{
namespace
{

constexpr unsigned NODES = 8, DOUBLINGS = 3, ROUNDS = 20, CELL_BYTES = 512;
static_assert(NODES == 1 << DOUBLINGS);

// Each node's CPU: `begin` starts its next barrier, and `has_ended` polls it.
struct Barrier {
    std::function<void(unsigned node)> begin;
    std::function<bool(unsigned node)> has_ended;
};

// The mean time of barriers that follow each other at once, after some that fill the caches.
double nanoseconds_for(Rig &rig, const Barrier &barrier)
{
    sim::Cycle began = 0;
    for (unsigned rounds : {2U, ROUNDS}) {
        rig.settle();
        began = rig.world.now();
        std::array<unsigned, NODES> ended{};
        for (unsigned node = 0; node < NODES; node++)
            barrier.begin(node);
        rig.wait("the barriers", [&] {
            for (unsigned node = 0; node < NODES; node++) {
                if (ended[node] == rounds || !barrier.has_ended(node)) continue;
                EXPECT(ended[node] == *std::min_element(ended.begin(), ended.end()));
                if (++ended[node] < rounds) barrier.begin(node);
            }
            return *std::min_element(ended.begin(), ended.end()) == rounds;
        });
    }
    return static_cast<double>((rig.world.now() - began) * sim::NANOSECONDS_PER_CYCLE) / ROUNDS;
}

// Recursive doubling, as in src/core/exchange.c, where a message with no data sets a flag.
class Software
{
  public:
    explicit Software(Mesh &mesh) : mesh_(mesh)
    {
        for (Host *host : mesh.hosts)
            mailboxes_.push_back(&host->add_region({4096}));
    }

    Barrier barrier()
    {
        return {[this](unsigned node) { begin(node); },
                [this](unsigned node) { return has_ended(node); }};
    }

  private:
    uint64_t mailbox(unsigned node) const
    {
        return uint64_t{rounds_[node] % 2 * DOUBLINGS + doubling_[node]} * CELL_BYTES;
    }

    void send(unsigned node)
    {
        unsigned partner = node ^ 1 << doubling_[node];
        uint16_t channel = mesh_.channels[node][partner];
        Place flag = mailboxes_[partner]->at(mailbox(node));
        mesh_.queues[node]->push(atomic(channel, flag, 8, STRATA_NIC_ATOMIC_SWAP, 1));
    }

    void begin(unsigned node)
    {
        rounds_[node]++;
        doubling_[node] = 0;
        send(node);
    }

    bool has_ended(unsigned node)
    {
        const uint64_t empty = 0;
        while (mailboxes_[node]->word(mailbox(node)) == 1) {
            mailboxes_[node]->store(mailbox(node), &empty, sizeof empty);
            if (++doubling_[node] == DOUBLINGS) return true;
            send(node);
        }
        return false;
    }

    Mesh &mesh_;
    std::vector<Region *> mailboxes_;
    std::array<unsigned, NODES> rounds_{}, doubling_{};
};

double time_software(Rig &rig, Mesh &mesh)
{
    Software software(mesh);
    double nanoseconds = nanoseconds_for(rig, software.barrier());
    for (Queue *queue : mesh.queues)
        queue->finish();
    return nanoseconds;
}

double time_cards(Rig &rig, std::vector<Group> &groups, size_t count)
{
    return nanoseconds_for(
        rig,
        {[&](unsigned node) { groups[node].start(STRATA_NIC_REDUCE_SUM, Elements(count, node)); },
         [&](unsigned node) {
             if (!groups[node].is_done()) return false;
             EXPECT(groups[node].elements(count) == Elements(count, NODES * (NODES - 1) / 2));
             return true;
         }});
}

} // namespace

BENCH_SECTION(collectives)
{
    Rig rig({});
    Mesh mesh(rig, add_hosts(rig, NODES, {}));
    std::vector<Group> groups = mesh.form(0, NODES);
    std::printf(
        "Barriers over %u nodes, back to back (simulated; the bus and the wire are modelled)\n",
        NODES);
    double library = time_software(rig, mesh);
    // Every descriptor was pushed.
    for (Host *host : mesh.hosts)
        EXPECT_EQ(host->counter(STRATA_NIC_COUNTER_FETCHES), 0);
    double cards = time_cards(rig, groups, 0);
    report("in software, as the library does it", library, 0, "ns");
    report("by the cards", cards, 0, "ns");
    report("a sum of 4 elements by the cards", time_cards(rig, groups, 4), 0, "ns");
    report("the cards' time over the library's", cards / library, 2, "", {{0.5, true}});
}

} // namespace strata::tb
