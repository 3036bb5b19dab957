/* Remembers the program's variables as they are first used, since reading one takes a pass over the
 * symbol table. They never move, so the records last as long as the process. */
#include "check/checks.h"

#include "base/variables.h"
#include "core/extent_tree.h"

#include <stdio.h>

enum { CACHED_GLOBALS = 4 };

static void *known;
static pthread_mutex_t known_lock = PTHREAD_MUTEX_INITIALIZER;

/* What no symbol covers, or more than one does, gets a record with no name. */
static const struct strata_global *learn(const void *address)
{
    struct strata_code code = strata_code_at(address);
    struct strata_variable variable = {.start = code.address, .size = 1};
    if (code.object) strata_variable_at(code.object, code.address, &variable);
    struct strata_global *global = strata_allocate(1, sizeof *global);
    global->extent = (struct strata_extent){
        (char *)((uintptr_t)address - (code.address - variable.start)), variable.size};
    if (strata_extent_tree_find(&known, global->extent))
        global->extent = (struct strata_extent){(char *)address, 1};
    else
        snprintf(global->name, sizeof global->name, "%.*s", (int)sizeof global->name - 1,
                 variable.name);
    strata_extent_tree_add(&known, global);
    return global;
}

static const struct strata_global *find(const void *address)
{
    static _Thread_local struct {
        const struct strata_global *globals[CACHED_GLOBALS];
        unsigned next;
    } cache __attribute__((tls_model("initial-exec")));
    for (int i = 0; i < CACHED_GLOBALS && cache.globals[i]; i++)
        if (strata_extent_offset(&cache.globals[i]->extent, address) <
            cache.globals[i]->extent.size)
            return cache.globals[i];
    pthread_mutex_lock(&known_lock);
    const struct strata_global *global =
        strata_extent_tree_find(&known, (struct strata_extent){(char *)address, 1});
    if (!global) global = learn(address);
    pthread_mutex_unlock(&known_lock);
    return cache.globals[cache.next++ % CACHED_GLOBALS] = global;
}

const struct strata_global *strata_check_global_at(const void *address)
{
    const struct strata_global *global = find(address);
    return global->name[0] ? global : NULL;
}
