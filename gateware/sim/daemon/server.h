// The simulator's loop: runs the cards while they have work, serves its clients, and sleeps.
#ifndef STRATA_SIM_DAEMON_SERVER_H
#define STRATA_SIM_DAEMON_SERVER_H

#include <chrono>

#include "gateware/sim/daemon/client.h"

namespace strata::sim
{

struct ServerOptions {
    unsigned cards = 0;
    unsigned job = 0;
    unsigned peer_timeout = 0; // seconds, or 0 for none
    unsigned hidden_options = 0;
    int hiding_card = -1; // or all
    WorldOptions world;
};

class Server
{
  public:
    // Throws std::runtime_error, whose text is "<cause>; <remedy>".
    explicit Server(const ServerOptions &options);
    const strata_sim_address &address() const;

    // Returns once `owner` has hung up and no PE is left.
    void run(File owner);

  private:
    using Clock = std::chrono::steady_clock;

    void listen(unsigned job);
    void accept_client();
    bool has_job() const;
    void serve_clients(std::optional<Clock::duration> patience);
    void move_horizon(Clock::time_point now);
    void rest();

    Machine machine_;
    strata_sim_address address_{};
    File listener_, owner_;
    std::list<Client> clients_;
    unsigned give_up_ticks_;
    Clock::duration tick_;
    Clock::time_point next_tick_;
    Cycle horizon_ = 0; // timers up to here may be skipped to
    uint64_t mistreated_ = 0;
    bool is_catching_up_ = false;
};

} // namespace strata::sim

#endif
