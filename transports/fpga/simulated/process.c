/* Starts the simulator, which lies at a fixed path from the library so that the tree can move. */
#include "transports/fpga/simulated/simulator.h"

#include "base/settings.h"
#include "transports/fpga/simulated/hiding.h"
#include "transports/fpga/simulated/packet.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef STRATA_LIBRARY_TO_SIMULATOR
#define STRATA_LIBRARY_TO_SIMULATOR "../libexec/strata-shmem/strata-cardsim"
#endif

/* From the folder where libtool keeps a library that is not yet installed. */
#define IN_BUILD_TREE "../gateware/sim/daemon/strata-cardsim"

enum { PATH_ROOM = PATH_MAX + sizeof STRATA_LIBRARY_TO_SIMULATOR + sizeof IN_BUILD_TREE };

static struct {
    int socket; /* the simulator sees this close when the process ends */
    int cards;
    struct strata_sim_address address;
} owned = {.socket = -1};

static bool find_program(char path[PATH_ROOM], struct strata_reason *why)
{
    Dl_info library;
    if (!dladdr(&owned, &library) || !realpath(library.dli_fname, path))
        return strata_refuse(why, "the library cannot find its own file; do not move it in a run");
    char *end = strrchr(path, '/');
    *end = '\0';
    bool is_in_build_tree = strcmp(basename(path), ".libs") == 0;
    snprintf(end, (size_t)(path + PATH_ROOM - end), "/%s",
             is_in_build_tree ? IN_BUILD_TREE : STRATA_LIBRARY_TO_SIMULATOR);
    return access(path, X_OK) == 0 ||
           strata_refuse(why,
                         "the machine has no card, and the simulator %s cannot be run (%s); "
                         "install verilator and build Strata SHMEM again",
                         path, strerror(errno));
}

bool strata_sim_is_installed(struct strata_reason *why)
{
    char path[PATH_ROOM];
    return find_program(path, why);
}

static char *string_of(struct strata_text text)
{
    char *string = strata_allocate(text.length + 1, 1);
    return text.length == 0 ? string : memcpy(string, text.start, text.length);
}

/* Returns 0 or an errno value. What the program preloads is not for the simulator. */
static int spawn(char *path, int cards, struct strata_sim_hiding hiding, int socket, pid_t *child)
{
    char card_count[16], job[16], launcher[16], timeout[16], hidden[16], hiding_card[16];
    snprintf(card_count, sizeof card_count, "%d", cards);
    snprintf(job, sizeof job, "%d", (int)getpid());
    snprintf(launcher, sizeof launcher, "%d", (int)getppid());
    snprintf(timeout, sizeof timeout, "%d", strata_settings.peer_timeout);
    snprintf(hidden, sizeof hidden, "%u", hiding.options);
    snprintf(hiding_card, sizeof hiding_card, "%d", hiding.card);
    char *faults = string_of(strata_settings.fpga_faults),
         *pcap = string_of(strata_settings.fpga_pcap),
         *waves = string_of(strata_settings.fpga_waves);
    char *arguments[] = {path, card_count, job,    launcher,    timeout, faults,
                         pcap, waves,      hidden, hiding_card, NULL};
    char *environment[] = {NULL, NULL};
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH=")) == 0)
            environment[0] = *variable;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STRATA_SIM_OWNER_SOCKET);
    int error = posix_spawn(child, path, &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    free(faults);
    free(pcap);
    free(waves);
    return error;
}

static bool await_greeting(int socket, const char *path, struct strata_reason *why)
{
    struct strata_sim_greeting greeting;
    int no_file;
    if (!strata_packet_receive(socket, &greeting, sizeof greeting, &no_file))
        return strata_refuse(why, "the simulator ended as it started; run %s to see why", path);
    owned.address = greeting.address;
    return !greeting.failure[0] || strata_refuse(why, "%s", greeting.failure);
}

static void disown(void)
{
    if (owned.socket >= 0) close(owned.socket);
    owned.socket = -1;
}

static void disown_in_children(void)
{
    pthread_atfork(NULL, NULL, disown);
}

static bool start_anew(int cards, struct strata_reason *why)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, disown_in_children);
    disown();
    char path[PATH_ROOM];
    int ends[2];
    struct strata_sim_hiding hiding;
    if (!find_program(path, why) ||
        !strata_sim_read_hiding(strata_settings.fpga_without, cards, &hiding, why))
        return false;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return strata_refuse(why, "no socket can be made for the simulator (%s); raise ulimit -n",
                             strerror(errno));
    pid_t child;
    int error = spawn(path, cards, hiding, ends[1], &child);
    close(ends[1]);
    /* It forks at once, so that the program has no child that it does not know of. */
    if (error == 0) TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    bool started = error == 0 ? await_greeting(ends[0], path, why)
                              : strata_refuse(why, "%s cannot be started (%s); raise ulimit -u",
                                              path, strerror(error));
    owned.socket = ends[0];
    owned.cards = cards;
    if (!started) disown();
    return started;
}

bool strata_sim_start(int cards, struct strata_sim_address *address, struct strata_reason *why)
{
    if (owned.socket < 0 || owned.cards != cards) {
        if (!start_anew(cards, why)) return false;
        dprintf(STDERR_FILENO, "strata: this machine has no card; simulating %d and a switch\n",
                cards);
    }
    *address = owned.address;
    return true;
}

void strata_sim_each(void (*visit)(const char *name, int job, void *argument), void *argument)
{
    /* The kernel's flag for a socket that listens, between the protocol and the type. */
    static const char listening[] = " 00010000 0005 ";
    char start[48];
    snprintf(start, sizeof start, " @" STRATA_SIM_NAME_PREFIX "%u.", (unsigned)geteuid());
    FILE *sockets = fopen("/proc/net/unix", "re");
    if (!sockets) return;
    for (char line[256]; fgets(line, sizeof line, sockets);) {
        line[strcspn(line, "\n")] = '\0';
        const char *found = strstr(line, start);
        if (found && strstr(line, listening))
            visit(found + strlen(" @"), (int)strtol(found + strlen(start), NULL, 10), argument);
    }
    fclose(sockets);
}
