/* A tree of blocks and a tree of sites, under one lock that the threads' caches mostly avoid. */
#include "core/ledger.h"

#include "base/message.h"
#include "core/extent_tree.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { CACHED_ENTRIES = 6 };

static void *entries;
static void *sites;
static size_t site_count;
static uint64_t edition; /* rises with every change */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int order(uintptr_t a, uintptr_t b)
{
    return (a > b) - (a < b);
}

static int by_origin(const void *left, const void *right)
{
    const struct strata_origin *a = left, *b = right;
    return a->caller != b->caller ? order((uintptr_t)a->caller, (uintptr_t)b->caller)
                                  : order((uintptr_t)a->routine, (uintptr_t)b->routine);
}

static const struct strata_site *site_of(struct strata_origin origin)
{
    struct strata_site **known = tfind(&origin, &sites, by_origin);
    if (known) return *known;
    struct strata_site *site = strata_allocate(1, sizeof *site);
    *site = (struct strata_site){origin, site_count++};
    if (!tsearch(site, &sites, by_origin))
        strata_fatal(
            NULL, "no private memory is left for a tool's records; free some or raise ulimit -v");
    return site;
}

static struct strata_entry *entry_at(const void *address)
{
    return strata_extent_tree_find(&entries, (struct strata_extent){(char *)address, 1});
}

static void begin_change(void)
{
    pthread_mutex_lock(&lock);
    /* A thread that is meant to see the change has synchronised with this one since. */
    __atomic_add_fetch(&edition, 1, __ATOMIC_RELAXED);
}

bool strata_ledger_find(const void *address, struct strata_entry *found)
{
    static _Thread_local struct {
        uint64_t edition;
        unsigned count;
        unsigned next;
        struct strata_entry entries[CACHED_ENTRIES];
    } cache __attribute__((tls_model("initial-exec")));
    uint64_t now = __atomic_load_n(&edition, __ATOMIC_RELAXED);
    if (cache.edition != now) {
        cache.edition = now;
        cache.count = cache.next = 0;
    }
    for (unsigned i = 0; i < cache.count; i++) {
        const struct strata_entry *entry = &cache.entries[i];
        if (strata_extent_offset(&entry->extent, address) < entry->extent.size) {
            *found = *entry;
            return true;
        }
    }

    pthread_mutex_lock(&lock);
    const struct strata_entry *entry = entry_at(address);
    if (entry) {
        *found = cache.entries[cache.next] = *entry;
        cache.next = (cache.next + 1) % CACHED_ENTRIES;
        cache.count += cache.count < CACHED_ENTRIES;
    }
    pthread_mutex_unlock(&lock);
    return entry != NULL;
}

struct walk {
    void (*visit)(const struct strata_entry *entry, void *state);
    void *state;
};

static void visit_node(const void *node, VISIT moment, void *argument)
{
    const struct walk *walk = argument;
    if (moment == postorder || moment == leaf)
        walk->visit(*(struct strata_entry *const *)node, walk->state);
}

void strata_ledger_walk(void (*visit)(const struct strata_entry *entry, void *state), void *state)
{
    pthread_mutex_lock(&lock);
    twalk_r(entries, visit_node, &(struct walk){visit, state});
    pthread_mutex_unlock(&lock);
}

void strata_ledger_add(struct strata_extent block, struct strata_origin origin)
{
    struct strata_entry *entry = strata_allocate(1, sizeof *entry);
    begin_change();
    *entry = (struct strata_entry){block, site_of(origin), NULL};
    strata_extent_tree_erase(&entries, block);
    strata_extent_tree_add(&entries, entry);
    pthread_mutex_unlock(&lock);
}

void strata_ledger_free(const void *address, struct strata_origin origin)
{
    if (!address) return;
    begin_change();
    struct strata_entry *entry = entry_at(address);
    if (entry && entry->extent.base == address && !entry->freed) entry->freed = site_of(origin);
    pthread_mutex_unlock(&lock);
}

void strata_ledger_revive(const void *address)
{
    begin_change();
    struct strata_entry *entry = entry_at(address);
    if (entry) entry->freed = NULL;
    pthread_mutex_unlock(&lock);
}

void strata_ledger_forget(struct strata_extent range)
{
    begin_change();
    strata_extent_tree_erase(&entries, range);
    pthread_mutex_unlock(&lock);
}

void strata_ledger_clear(void)
{
    begin_change();
    tdestroy(entries, free);
    tdestroy(sites, free);
    entries = sites = NULL;
    site_count = 0;
    pthread_mutex_unlock(&lock);
}
