/* oshrun knows a lost host by the words "PE N on HOST ...; check that host and the network". */
#include "transports/fpga/failure.h"

#include "base/settings.h"
#include "transports/fpga/card.h"

#include <pthread.h>
#include <unistd.h>

/* A dying PE takes its memory with it, and then its launcher has the better word. */
enum { GRACE_SECONDS = 3 };
#define CYCLES_PER_SECOND 250e6

#define MEANING(code, name, meaning) [code] = (meaning),
static const char *const meanings[] = {STRATA_NIC_EACH_ERROR(MEANING)};

static bool failures_are_excused;

void strata_fpga_excuse_failures(bool are_excused)
{
    __atomic_store_n(&failures_are_excused, are_excused, __ATOMIC_RELAXED);
}

/* The program's threads and the watchdog may all see the same failure. */
static void become_only_reporter(void)
{
    static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&reporting);
}

static _Noreturn void report_silence(const struct strata_fpga_node *node)
{
    const struct strata_fpga_card_info *info = &strata_fpga_card.device->info;
    if (strata_fpga_card.is_simulated)
        strata_fatal(NULL,
                     "PE %d on %s has not answered for %d seconds; check that host and the "
                     "network, which SHMEM_FPGA_FAULTS may have cut, or raise SHMEM_PEER_TIMEOUT",
                     node->first_pe, node->host, strata_settings.peer_timeout);
    strata_fatal(NULL,
                 "PE %d on %s has not answered for %.3g seconds, and %s has given up; check that "
                 "host and the network",
                 node->first_pe, node->host,
                 (double)info->give_up_ticks * info->tick_cycles / CYCLES_PER_SECOND, info->name);
}

static _Noreturn void report_lost_card(void)
{
    if (strata_fpga_card.is_simulated)
        strata_fatal_once(NULL,
                          "the simulator has ended; see what ended it, and run the job again");
    strata_fatal(NULL, "%s is gone; see the kernel's log", strata_fpga_card.device->info.name);
}

void strata_fpga_fail(unsigned error, unsigned channel)
{
    if (__atomic_load_n(&failures_are_excused, __ATOMIC_RELAXED)) return;
    become_only_reporter();
    /* Only the kernel closes a channel that is in use, as the card goes. */
    if (error == STRATA_NIC_ERROR_CHANNEL_CLOSED) report_lost_card();
    const char *meaning = error < STRATA_COUNT(meanings) ? meanings[error] : "an unknown error";
    int index = strata_fpga_node_behind(channel);
    if (error <= STRATA_NIC_ERROR_UNSUPPORTED || index >= strata_fpga_card.job.node_count)
        strata_fatal(NULL, "%s stopped a queue with error %u (%s); check it with oshnic",
                     strata_fpga_card.device->info.name, error, meaning);

    const struct strata_fpga_node *node = &strata_fpga_card.nodes[index];
    if (error == STRATA_NIC_ERROR_TIMEOUT) report_silence(node);
    sleep(GRACE_SECONDS);
    strata_fatal(NULL,
                 "the channel to the node of PE %d has failed (%s); see whether a PE on %s has "
                 "ended, or destroyed a space that was still in use",
                 node->first_pe, meaning, node->host);
}

void strata_fpga_fail_for_lost_card(void)
{
    become_only_reporter();
    report_lost_card();
}
