// Bulk traffic, for the tests and figures of the ports and of congestion control.
#ifndef STRATA_TB_FLOW_H
#define STRATA_TB_FLOW_H

#include "gateware/tb/card/rig.h"

namespace strata::tb
{

constexpr uint8_t ON_PORT[2] = {STRATA_NIC_CHANNEL_VENDOR_OPCODES,
                                STRATA_NIC_CHANNEL_VENDOR_OPCODES | STRATA_NIC_CHANNEL_SECOND_PORT};
constexpr uint8_t PREFERS_PORT[2] = {ON_PORT[0] | STRATA_NIC_CHANNEL_FAILOVER,
                                     ON_PORT[1] | STRATA_NIC_CHANNEL_FAILOVER};
constexpr uint8_t PAUSES = STRATA_NIC_NETWORK_SEND_PAUSES | STRATA_NIC_NETWORK_OBEY_PAUSES;
constexpr uint8_t ECN_AND_PAUSES = STRATA_NIC_NETWORK_ECN | PAUSES;

double gigabits(uint64_t bytes, sim::Cycle cycles);

struct FlowOptions {
    uint64_t bytes;
    bool gets = false;
    std::vector<uint8_t> channels{ON_PORT[0]}; // the flags of each; pieces take them in turn
    uint32_t piece = 16 << 10;
};

// One transfer, in pieces, with a queue, channels and regions of its own.
class Flow
{
  public:
    Flow(Rig &rig, Host &near, Host &far, const FlowOptions &options);

    // May be called again once it is done.
    void start();
    uint64_t completed_bytes() const;
    bool done() const;
    // Waits for the rest, checks the memory, and returns the rate since the start in Gb/s.
    double finish();

    Queue &queue;
    std::vector<Connection> links;

  private:
    Rig &rig_;
    FlowOptions options_;
    Region &to_, &from_;
    sim::Cycle began_ = 0;
};

// Seven cards put to an eighth, or it gets from them, through one link.
struct Incast {
    static constexpr unsigned SENDERS = 7;
    static constexpr sim::Buffers LOSSY{1 << 20}, LOSSLESS{1 << 20, 32 << 10, 288 << 10, 64 << 10};

    Incast(Rig &owner, uint8_t network, const sim::Buffers &buffers, bool gets = false);
    // From the common start until the first flow is done, or for long enough that one should be.
    void run();
    uint64_t total(unsigned counter);

    Rig &rig;
    std::vector<Host *> hosts;
    std::deque<Flow> flows;
    double goodput = 0;     // completed payload, as a part of the link's 100 Gb/s
    double least_share = 0; // that of the slowest flow, as a part of a seventh of the link
};

// What stands in the way of port 0 of one card.
enum class Obstacle { NONE, PAUSED, SLOW, SILENT, UNPLUGGED };

struct Bystander {
    double put_rate, serve_rate; // Gb/s
    sim::Cycle longest_get;      // of 8 bytes
};

// How that card's port 1 fares while its port 0 has puts to send and reads to answer. Afterwards
// the obstacle is taken away, and those finish too.
Bystander measure_bystander(Rig &rig, Obstacle obstacle);

} // namespace strata::tb

#endif
