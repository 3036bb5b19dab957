// A cluster for one test or benchmark. It checks every frame that a card sends.
#ifndef STRATA_TB_RIG_H
#define STRATA_TB_RIG_H

#include "gateware/tb/card/expect.h"
#include "gateware/tb/card/roce.h"

namespace strata::tb
{

struct RigOptions {
    sim::WorldOptions world;
    uint64_t seed = 1;
    bool log = false; // print each frame and each access to memory
};

struct ChannelOptions {
    uint16_t domain = OUR_DOMAIN;
    uint8_t flags = STRATA_NIC_CHANNEL_VENDOR_OPCODES;
};

// The two ends of a connection.
struct Connection {
    uint16_t near, far;
    uint32_t near_qp, far_qp;
};

class Rig
{
  public:
    explicit Rig(const RigOptions &options);

    // A bus that is as awkward as the rules allow, with stalls on every port.
    sim::CardOptions awkward_card();
    Host &add_host(sim::CardOptions options);
    Station new_station();

    // PSNs start just short of their wrap. A host that is joined to itself gets a loopback channel.
    Connection connect(Host &near, Host &far, const ChannelOptions &options = {});
    // Two connections whose channels are twins at both ends.
    std::array<Connection, 2> connect_twins(Host &near, Host &far, ChannelOptions options = {});
    // Closes both ends, and opens the same channels again.
    Connection reconnect(Host &near, Host &far, const Connection &old);
    uint32_t psn_before_wrap();

    // Draws the faults' seed.
    void mistreat_frames(sim::Faults faults);

    void wait(const char *for_what, const std::function<bool()> &done);
    void pause(sim::Cycle cycles);
    // Runs until nothing is in flight, timers aside.
    void settle();
    void check_memory() const;
    void print_counters();
    // For when the test that they belong to has returned.
    void forget_callbacks();

    sim::World world;
    sim::Random random;
    std::string step; // of the test, for the report of a failure
    // Sees each packet that a card sends, and may return false to drop it.
    std::function<bool(const Packet &)> on_packet;

  private:
    Connection open(Host &near, Host &far, uint32_t near_qp, uint32_t far_qp,
                    const ChannelOptions &options);
    bool watch(sim::Switch::Port from, const sim::Frame &frame);
    void log(sim::Switch::Port port, const std::string &text) const;

    bool log_;
    unsigned stations_ = 0;
    std::list<Host> hosts_;
};

} // namespace strata::tb

#endif
