// Simulated time stands still while the cards are idle, and jumps to their next timer tick at a
// steady pace of real time. So a card gives up on a dead link after about SHMEM_PEER_TIMEOUT.
#include "gateware/sim/daemon/server.h"

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <poll.h>
#include <stdexcept>
#include <unistd.h>

extern "C" {
#include "transports/fpga/simulated/packet.h"
}

namespace strata::sim
{
namespace
{

using namespace std::chrono_literals;

constexpr Cycle CYCLES_PER_TURN = 32; // between looks at the doorbells
constexpr unsigned TURNS_PER_POLL = 4;
constexpr Cycle TICKS_TO_RESEND = 8; // twice over
constexpr auto MOST_LATENESS = 250ms;
constexpr int64_t TICKS_PER_SECOND = 500, MOST_TICKS = UINT16_MAX;

// A card that waits for a read must be clocked meanwhile, and PCIe's true delays would spend most
// of a job's time on that. Reads still finish out of order.
BusOptions short_bus()
{
    BusOptions bus;
    bus.mmio_delay = bus.write_delay = cycles_in(16);
    bus.read_delay = cycles_in(32);
    return bus;
}

// Puts the setting's name before the message of a file that cannot be written.
template <typename Open> auto opening(const char *setting, Open open)
{
    try {
        return open();
    } catch (const std::runtime_error &error) {
        throw std::runtime_error(std::string(setting) + ": " + error.what());
    }
}

} // namespace

Server::Server(const ServerOptions &options)
    : machine_{opening("SHMEM_FPGA_PCAP", [&] { return World(options.world); }), {}, {}},
      give_up_ticks_(std::min(options.peer_timeout * TICKS_PER_SECOND, MOST_TICKS)),
      tick_(give_up_ticks_ ? Clock::duration(options.peer_timeout * 1s) / give_up_ticks_
                           : Clock::duration(1s) / TICKS_PER_SECOND)
{
    for (unsigned card = 0; card < options.cards; card++) {
        CardOptions card_options;
        card_options.bus = short_bus();
        card_options.memory.bytes = STRATA_SIM_MEMORY_BYTES;
        card_options.memory.delay = card_options.bus.read_delay;
        card_options.seed = options.world.network.faults.seed + card;
        opening("SHMEM_FPGA_WAVES",
                [&] { machine_.kernels.emplace_back(machine_.world, card, card_options); });
        if (options.hiding_card < 0 || options.hiding_card == static_cast<int>(card))
            machine_.kernels.back().hide(options.hidden_options);
    }
    fill_randomly(&machine_.secret, sizeof machine_.secret);
    address_.secret = machine_.secret;
    listen(options.job);
}

const strata_sim_address &Server::address() const
{
    return address_;
}

void Server::listen(unsigned job)
{
    uint64_t unguessable;
    fill_randomly(&unguessable, sizeof unguessable);
    std::snprintf(address_.name, sizeof address_.name, STRATA_SIM_NAME_PREFIX "%u.%u.%016" PRIx64,
                  geteuid(), job, unguessable);
    sockaddr_un name;
    socklen_t length = strata_packet_address(address_.name, &name);
    listener_ = File(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0));
    if (!listener_ || bind(listener_.number(), reinterpret_cast<sockaddr *>(&name), length) != 0 ||
        ::listen(listener_.number(), SOMAXCONN) != 0)
        throw std::runtime_error(std::string("the simulator cannot listen on a local socket (") +
                                 std::strerror(errno) + "); allow it");
}

void Server::accept_client()
{
    File socket(accept4(listener_.number(), nullptr, nullptr, SOCK_NONBLOCK));
    if (!socket && errno == EMFILE)
        throw std::runtime_error("the simulator has no descriptor left for a PE; raise ulimit -n");
    if (socket && strata_packet_peer_is_own_user(socket.number()))
        clients_.emplace_back(machine_, std::move(socket));
}

bool Server::has_job() const
{
    return owner_ || std::any_of(clients_.begin(), clients_.end(),
                                 [](const Client &client) { return client.is_in_job(); });
}

// With no patience given, it waits until there is something to do.
void Server::serve_clients(std::optional<Clock::duration> patience)
{
    std::vector<pollfd> watched{{listener_.number(), POLLIN, 0}, {owner_.number(), POLLIN, 0}};
    for (const Client &client : clients_)
        watched.push_back({client.socket(), POLLIN, 0});
    std::chrono::nanoseconds left = std::max(patience.value_or(0s), Clock::duration(0));
    timespec timeout{left / 1s, (left % 1s).count()};
    if (ppoll(watched.data(), watched.size(), patience ? &timeout : nullptr, nullptr) <= 0) return;

    for (Client &client : clients_)
        client.set_asleep(false);
    if (watched[1].revents) owner_ = File();
    std::list<Client> gone;
    auto news = watched.begin() + 2;
    for (auto next = clients_.begin(); next != clients_.end(); ++news) {
        auto client = next++;
        if (news->revents && !client->serve()) gone.splice(gone.end(), clients_, client);
    }
    for (Client &client : gone)
        if (has_job()) client.clean_up();
    if (watched[0].revents) accept_client();
}

void Server::move_horizon(Clock::time_point now)
{
    World &world = machine_.world;
    Cycle tick_cycles = machine_.kernels[0].info().tick_cycles;
    if (now >= next_tick_) {
        next_tick_ += tick_;
        horizon_ = std::max(horizon_ + tick_cycles, world.next_timer());
    }
    // The resend of a mistreated frame is not worth waiting for. A cut link earns no such haste.
    const SwitchCounts &counts = world.network().counts();
    uint64_t mistreated = counts.dropped + counts.corrupted + counts.reordered;
    if (std::exchange(mistreated_, mistreated) != mistreated)
        horizon_ = std::max(horizon_, world.now() + TICKS_TO_RESEND * tick_cycles);
}

void Server::rest()
{
    World &world = machine_.world;
    bool has_timer = world.next_timer() != NEVER;
    Clock::time_point now = Clock::now();
    if (has_timer) move_horizon(now);
    if (has_timer && world.next_timer() <= horizon_) {
        world.skip_to_timer();
        return;
    }
    is_catching_up_ = false;
    if (!has_timer) next_tick_ = now + tick_;
    world.flush_files();
    bool has_doorbells = false;
    for (Client &client : clients_)
        has_doorbells |= client.set_asleep(true);
    if (has_doorbells) return;
    serve_clients(has_timer ? std::optional(next_tick_ - now) : std::nullopt);
    if (!has_timer) next_tick_ = Clock::now() + tick_;
}

void Server::run(File owner)
{
    owner_ = std::move(owner);
    for (Kernel &kernel : machine_.kernels)
        kernel.probe(give_up_ticks_);
    next_tick_ = Clock::now();
    for (unsigned turn = 0; has_job(); turn++) {
        // Only an idle world can skip ahead, so a busy one is starved until its ticks are on time.
        is_catching_up_ |= Clock::now() - next_tick_ > MOST_LATENESS;
        for (Client &client : clients_)
            if (!is_catching_up_) client.take_doorbells();
        if (machine_.world.run(CYCLES_PER_TURN)) rest();
        if (turn % TURNS_PER_POLL == 0 && has_job()) serve_clients(0s);
    }
    machine_.world.flush_files();
}

} // namespace strata::sim
