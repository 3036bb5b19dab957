// strata-cardsim: the process that simulates a job's cards and their switch. The job's first PE
// starts it, and it ends with the job's last.
#include <csignal>
#include <cstdio>
#include <fcntl.h>
#include <filesystem>
#include <sched.h>
#include <stdexcept>
#include <sys/resource.h>
#include <unistd.h>

#include "gateware/sim/daemon/server.h"

extern "C" {
#include "transports/fpga/simulated/packet.h"
}

namespace strata::sim
{
namespace
{

enum Argument {
    CARDS = 1,
    JOB,
    LAUNCHER,
    PEER_TIMEOUT,
    FAULTS,
    PCAP,
    WAVES,
    HIDDEN_OPTIONS,
    HIDING_CARD,
    ARGUMENTS
};

// A signal for the job is for its PEs, which may need the cards in order to end in good order.
void ignore_signals()
{
    for (int number :
         {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ})
        std::signal(number, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}

// Keeps standard error, and so the launcher waits for the simulator's last words.
void drop_inherited_files()
{
    std::vector<int> inherited;
    std::error_code ignored;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
        inherited.push_back(std::stoi(entry.path().filename()));
    for (int file : inherited)
        if (file > STRATA_SIM_OWNER_SOCKET) close(file);
    File nothing(open("/dev/null", O_RDWR));
    dup2(nothing.number(), STDIN_FILENO);
    dup2(nothing.number(), STDOUT_FILENO);
}

// The PE may be bound to one core, and the simulator needs a socket for every PE.
void take_resources(pid_t launcher)
{
    cpu_set_t cpus;
    if (sched_getaffinity(launcher, sizeof cpus, &cpus) == 0)
        sched_setaffinity(0, sizeof cpus, &cpus);
    rlimit files{};
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

Faults read_faults(const char *text, unsigned cards)
{
    try {
        Faults faults = parse_faults(text);
        bool names_link = faults.cut != Faults{}.cut || faults.link != Faults{}.link;
        if (names_link && faults.link >= cards)
            throw std::invalid_argument("there is no link " + std::to_string(faults.link) +
                                        "; give a node from 0 to " + std::to_string(cards - 1));
        return faults;
    } catch (const std::invalid_argument &error) {
        throw std::runtime_error(std::string("SHMEM_FPGA_FAULTS: ") + error.what());
    }
}

ServerOptions read_options(char **arguments)
{
    ServerOptions options;
    options.cards = std::stoul(arguments[CARDS]);
    options.job = std::stoul(arguments[JOB]);
    options.peer_timeout = std::stoul(arguments[PEER_TIMEOUT]);
    options.world.network.faults = read_faults(arguments[FAULTS], options.cards);
    options.world.network.pcap = arguments[PCAP];
    options.world.waves = arguments[WAVES];
    options.hidden_options = std::stoul(arguments[HIDDEN_OPTIONS]);
    options.hiding_card = std::stoi(arguments[HIDING_CARD]);
    return options;
}

int simulate(char **arguments)
{
    File owner(STRATA_SIM_OWNER_SOCKET);
    strata_sim_greeting greeting{};
    std::optional<Server> server;
    try {
        if (pid_t child = fork(); child != 0) {
            if (child > 0) return 0;
            throw std::runtime_error("the simulator cannot fork; raise ulimit -u");
        }
        take_resources(std::stoi(arguments[LAUNCHER]));
        greeting.address = server.emplace(read_options(arguments)).address();
    } catch (const std::exception &error) {
        std::snprintf(greeting.failure, sizeof greeting.failure, "%s", error.what());
    }
    if (!strata_packet_send(owner.number(), &greeting, sizeof greeting, -1) || !server) return 1;
    server->run(std::move(owner));
    return 0;
}

} // namespace
} // namespace strata::sim

int main(int count, char **arguments)
{
    using namespace strata::sim;
    if (count != ARGUMENTS) {
        std::fputs("strata-cardsim: the library starts this; run oshrun --transport fpga\n",
                   stderr);
        return 2;
    }
    try {
        ignore_signals();
        drop_inherited_files();
        return simulate(arguments);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "strata: simulator: %s\n", error.what());
        return 1;
    }
}
