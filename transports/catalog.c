/* The one table of transports. A plug-in is libshmem-NAME.so, beside the library itself. */
#include "transports/catalog.h"

#include "base/path.h"
#include "transports/fpga/card_memory.h"
#include "transports/fpga/fpga.h"
#include "transports/relay/relay.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define QUOTED(name) #name
#define NAME_OF(macro) QUOTED(macro)

static const struct entry {
    const char *name;
    const char *package; /* that a plug-in needs */
    /* For one that needs no other library, and so is built in. */
    const struct strata_transport *(*open)(const struct strata_transport_job *job,
                                           struct strata_reason *why);
} entries[] = {
    {"ucx", "libucx-dev", NULL}, {"ofi", "libfabric-dev", NULL}, {"fpga", NULL, strata_fpga_open}};

const int strata_transport_count = STRATA_COUNT(entries);

const char *strata_transport_name(int number)
{
    return entries[number].name;
}

bool strata_transport_is_built_in(int number)
{
    return entries[number].open != NULL;
}

static void locate_plug_in(const struct entry *entry, const char *folder, char path[PATH_MAX])
{
    if (folder) {
        snprintf(path, PATH_MAX, "%s/libshmem-%s.so", folder, entry->name);
        return;
    }
    Dl_info library;
    const char *self = dladdr(entries, &library) ? library.dli_fname : "";
    snprintf(path, PATH_MAX, "%.*slibshmem-%s.so", (int)(strata_base_name(self) - self), self,
             entry->name);
}

bool strata_transport_is_installed(int number, const char *library_folder)
{
    if (strata_transport_is_built_in(number)) return true;
    char path[PATH_MAX];
    locate_plug_in(&entries[number], library_folder, path);
    return access(path, R_OK) == 0;
}

bool strata_transport_has_memory(int number)
{
    return entries[number].open == strata_fpga_open;
}

struct strata_memory_outlook strata_transport_memory_outlook(void)
{
    int number = 0;
    while (!strata_transport_has_memory(number))
        number++;
    const struct strata_fpga_memory_outlook found = strata_fpga_memory_outlook();
    struct strata_memory_outlook outlook = {.transport = entries[number].name,
                                            .bytes = found.use.bytes,
                                            .free = found.use.free,
                                            .absence = found.absence};
    snprintf(outlook.card, sizeof outlook.card, "%s", found.card);
    return outlook;
}

bool strata_transport_find(struct strata_text name, int *number, struct strata_reason *why)
{
    char known[64] = "auto, shm";
    for (*number = strata_transport_count - 1; *number >= 0; --*number)
        if (strata_text_is(name, entries[*number].name)) return true;
    for (int i = 0; i < strata_transport_count; i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), ", %s", entries[i].name);
    return strata_text_is(name, "shm") ||
           strata_refuse(why, "SHMEM_TRANSPORT: \"%.*s\" is not a transport; choose one of %s",
                         STRATA_QUOTE(name), known);
}

glob_t strata_transport_rdma_devices(void)
{
    glob_t found = {0};
    glob("/sys/class/{infiniband,cxi,gni}/*", GLOB_BRACE, NULL, &found);
    return found;
}

/* Loading a network library can take half a second, which is wasted where no card exists. */
static bool has_rdma_device(void)
{
    glob_t found = strata_transport_rdma_devices();
    bool has = found.gl_pathc > 0;
    globfree(&found);
    return has;
}

/* Present in a program that is built with ThreadSanitizer. */
void __tsan_init(void) __attribute__((weak));

static const struct strata_fabric *load(const struct entry *entry, struct strata_reason *why)
{
    char path[PATH_MAX];
    locate_plug_in(entry, NULL, path);
    /* UCX patches mmap and its kin as it loads, which crashes that sanitizer. */
    if (__tsan_init) setenv("UCX_MEM_EVENTS", "no", 0);
    void *plug_in = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    const struct strata_fabric *fabric =
        plug_in ? dlsym(plug_in, NAME_OF(STRATA_FABRIC_SYMBOL)) : NULL;
    if (!fabric)
        strata_refuse(why,
                      "its plug-in cannot be loaded (%s); install %s and build Strata SHMEM again",
                      dlerror(), entry->package);
    return fabric;
}

const struct strata_transport *
strata_transport_open(int number, const struct strata_transport_job *job, struct strata_reason *why)
{
    if (entries[number].open) return entries[number].open(job, why);
    if (job->needs_hardware && !has_rdma_device()) {
        strata_refuse(why, "the machine has no RDMA device");
        return NULL;
    }
    /* Network libraries install signal handlers and start threads. The program keeps its signals,
     * but for SIGPIPE, which a library may ignore in order to outlive a broken connection. */
    struct sigaction actions[NSIG];
    sigset_t all, mask;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &mask);
    for (int signal = 1; signal < SIGRTMIN; signal++)
        if (sigaction(signal, NULL, &actions[signal]) != 0) sigdelset(&all, signal);

    const struct strata_fabric *fabric = load(&entries[number], why);
    const struct strata_transport *transport = fabric ? strata_relay_open(fabric, job, why) : NULL;

    for (int signal = 1; signal < SIGRTMIN; signal++)
        if (signal != SIGPIPE && sigismember(&all, signal) == 1)
            sigaction(signal, &actions[signal], NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return transport;
}
