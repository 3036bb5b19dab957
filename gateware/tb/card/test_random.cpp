// Seeded random traffic among several cards, against a model of memory. Every channel crosses the
// wrap of its PSNs, and every ring wraps.
#include <utility>

#include "gateware/tb/card/flow.h"
#include "gateware/tb/card/test.h"
#include "gateware/tb/card/worker.h"

namespace strata::tb
{
namespace
{

struct Scenario {
    const char *name;
    unsigned hosts, queues_per_host, operations_per_queue;
    std::function<void(Scenario &)> adjust;

    bool awkward = true;
    unsigned tags = 256, mtu_order = 12, tick_cycles = 1500;
    unsigned least_ring_order = 3, most_ring_order = 7;
    bool wraps_position = false, two_ports = false;
    uint8_t network = 0;
    sim::Buffers buffers{};
    sim::Faults faults{};
    StreamOptions streams{};
};

constexpr sim::Faults TWO_PERCENT{0.02, 0.02, 0.02, 0.02};

// Fills a ring with NOPs until its position is about to wrap.
void approach_position_wrap(Queue &queue)
{
    while (queue.tail() < UINT16_MAX - 300)
        queue.write(nop());
    queue.ring();
}

class Cluster
{
  public:
    Cluster(Rig &rig, const Scenario &scenario) : rig_(rig), scenario_(scenario)
    {
        for (unsigned i = 0; i < scenario.hosts; i++)
            add_node();
        for (Node &near : nodes_)
            for (Node &far : nodes_)
                for (unsigned i = 0; i < CHANNELS_PER_PAIR && near.number <= far.number; i++) {
                    uint8_t flags = scenario.two_ports ? PREFERS_PORT[i] : ON_PORT[0];
                    Connection link = rig.connect(near.host, far.host, {OUR_DOMAIN, flags});
                    near.routes.push_back({far.number, link.near});
                    if (&near != &far) far.routes.push_back({near.number, link.far});
                }
        for (Node &node : nodes_)
            for (unsigned i = 0; i < scenario.queues_per_host; i++)
                add_worker(node, i == 0);
    }

    void run()
    {
        sim::Faults faults = scenario_.faults;
        faults.seed = rig_.random.next();
        rig_.world.network().set_faults(faults);
        rig_.world.network().set_buffers(scenario_.buffers);
        uint64_t completed = 0;
        for (sim::Cycle progressed = rig_.world.now();; rig_.pause(rig_.random.between(1, 60))) {
            bool all_done = true;
            uint64_t before = std::exchange(completed, 0);
            for (Worker &worker : workers_) {
                worker.act();
                all_done &= worker.done();
                completed += worker.queue.status().completed;
            }
            if (all_done) return;
            if (completed != before) progressed = rig_.world.now();
            if (rig_.world.now() - progressed > PATIENCE) throw Failure("nothing completes");
        }
    }

    void check_counters()
    {
        rig_.settle();
        uint64_t atomics = 0;
        for (const Worker &worker : workers_)
            atomics += worker.atomics();
        EXPECT_EQ(total(STRATA_NIC_COUNTER_ATOMICS_SERVED), atomics);
        EXPECT_EQ(total(STRATA_NIC_COUNTER_COMPLETIONS),
                  workers_.size() * scenario_.operations_per_queue);
        EXPECT(total(STRATA_NIC_COUNTER_FETCHES) > 0);
        for (unsigned never : {STRATA_NIC_COUNTER_BAD_DOORBELLS, STRATA_NIC_COUNTER_BAD_DESCRIPTORS,
                               STRATA_NIC_COUNTER_CHANNEL_FAILURES, STRATA_NIC_COUNTER_STRANGERS,
                               STRATA_NIC_COUNTER_INVALID_REQUESTS,
                               STRATA_NIC_COUNTER_ACCESS_ERRORS, STRATA_NIC_COUNTER_DMA_ERRORS})
            if (total(never)) throw Failure(format("counter %u is not 0", never));

        uint64_t damaged = total(STRATA_NIC_COUNTER_ICRC_ERRORS) +
                           total(STRATA_NIC_COUNTER_MALFORMED_FRAMES) +
                           total(STRATA_NIC_COUNTER_FOREIGN_FRAMES);
        EXPECT(damaged <= rig_.world.network().counts().corrupted);
        if (scenario_.faults.corrupt > 0) EXPECT(damaged > 0);
        if (scenario_.faults.drop > 0) EXPECT(total(STRATA_NIC_COUNTER_REQUESTS_RESENT) > 0);
        if (scenario_.two_ports) EXPECT(total(STRATA_NIC_COUNTER_PORT_MOVES) > 0);
        if (scenario_.faults.mark > 0) EXPECT(total(STRATA_NIC_COUNTER_RATE_CUTS) > 0);
    }

  private:
    static constexpr unsigned CHANNELS_PER_PAIR = 2, STREAMS_PER_QUEUE = 3;

    struct Route {
        unsigned node;
        uint16_t channel;
    };
    struct Node {
        unsigned number;
        Host &host;
        Tally tally;
        std::vector<Route> routes;
    };

    void add_node()
    {
        sim::CardOptions options = scenario_.awkward ? rig_.awkward_card() : sim::CardOptions{};
        options.bus.tags = scenario_.tags;
        Host &host = rig_.add_host(options);
        host.write(STRATA_NIC_REG_MTU_ORDER, scenario_.mtu_order);
        host.write(STRATA_NIC_REG_TICK_CYCLES, scenario_.tick_cycles);
        host.write(STRATA_NIC_REG_NETWORK, scenario_.network);
        nodes_.push_back({static_cast<unsigned>(nodes_.size()), host, Tally(host), {}});
    }

    // A node's first queue has one channel, so that each step of its count can be checked.
    void add_worker(Node &node, bool is_first)
    {
        auto order = rig_.random.between(scenario_.least_ring_order, scenario_.most_ring_order);
        Queue &queue = node.host.add_queue({static_cast<uint8_t>(order)});
        if (scenario_.wraps_position) approach_position_wrap(queue);
        Worker &worker = workers_.emplace_back(rig_.random, queue, scenario_.operations_per_queue);
        StreamOptions options = scenario_.streams;
        options.mtu = 1 << scenario_.mtu_order;
        for (unsigned i = 0; i < (is_first ? 1 : STREAMS_PER_QUEUE); i++) {
            Route route = node.routes[rig_.random.below(node.routes.size())];
            while (i == 0 && route.node == node.number && nodes_.size() > 1)
                route = node.routes[rig_.random.below(node.routes.size())];
            Node &far = nodes_[route.node];
            worker.add_stream(node.host, far.host, route.channel, far.tally, options);
        }
    }

    uint64_t total(unsigned counter)
    {
        uint64_t sum = 0;
        for (Node &node : nodes_)
            sum += node.host.counter(counter);
        return sum;
    }

    Rig &rig_;
    const Scenario &scenario_;
    std::deque<Node> nodes_;
    std::deque<Worker> workers_;
};

const Scenario SCENARIOS[] = {
    {"random_plain", 2, 2, 400, [](Scenario &s) { s.awkward = false; }},
    {"random_stalls", 3, 4, 300, [](Scenario &) {}},
    {"random_loopback", 1, 4, 400, [](Scenario &) {}},
    {"random_faults", 3, 4, 300, [](Scenario &s) { s.faults = TWO_PERCENT; }},
    {"random_many_queues", 2, 48, 25, [](Scenario &s) { s.streams.longest = 2000; }},
    {"random_few_tags", 2, 2, 150, [](Scenario &s) { s.tags = 3; }},
    {"random_heavy_faults", 2, 2, 150,
     [](Scenario &s) {
         s.faults = {0.15, 0.15, 0.15, 0.05};
     }},
    {"random_card_memory", 2, 4, 300, [](Scenario &s) { s.streams.on_card = 1; }},
    {"random_both_memories", 3, 4, 250,
     [](Scenario &s) {
         s.streams.on_card = 0.5;
         s.faults = TWO_PERCENT;
     }},
    {"random_two_ports", 3, 4, 200,
     [](Scenario &s) {
         s.two_ports = true;
         s.faults = sim::parse_faults("drop=1%:dup=1%:reorder=1%:cut=3000:port=1:how=deaf");
     }},
    {"random_congestion", 3, 4, 200,
     [](Scenario &s) {
         s.two_ports = true;
         s.least_ring_order = s.most_ring_order = 9;
         s.network = ECN_AND_PAUSES;
         s.buffers = {32 << 10, 2 << 10, 32 << 10, 4 << 10};
         s.faults = sim::parse_faults("drop=1%:dup=1%:reorder=1%:corrupt=1%:mark=2%");
     }},
    // Resends overtake their own answers.
    {"random_hasty_timer", 2, 3, 200, [](Scenario &s) { s.tick_cycles = 100; }},
    {"random_small_mtu", 2, 3, 300,
     [](Scenario &s) {
         s.mtu_order = 8;
         s.faults = TWO_PERCENT;
     }},
    {"random_tiny_rings", 2, 3, 80,
     [](Scenario &s) {
         s.least_ring_order = 2;
         s.most_ring_order = 3;
     }},
    // Windows, credits and buffers fill.
    {"random_deep_rings", 2, 4, 700,
     [](Scenario &s) {
         s.least_ring_order = 11;
         s.most_ring_order = 15;
         s.mtu_order = 10;
         s.faults = {0.003, 0.003, 0.003, 0.003};
     }},
    // More pages than the caches hold.
    {"random_large_regions", 2, 2, 500,
     [](Scenario &s) {
         s.streams.region_bytes = 12 << 20;
         s.streams.longest = 40'000;
     }},
    {"random_position_wrap", 1, 1, 400,
     [](Scenario &s) {
         s.awkward = false;
         s.wraps_position = true;
         s.least_ring_order = s.most_ring_order = 10;
     }},
};

[[maybe_unused]] const bool added = [] {
    for (const Scenario &outline : SCENARIOS)
        add_test(outline.name, [&outline](Rig &rig) {
            Scenario scenario = outline;
            scenario.adjust(scenario);
            Cluster cluster(rig, scenario);
            cluster.run();
            cluster.check_counters();
        });
    return true;
}();

} // namespace
} // namespace strata::tb
