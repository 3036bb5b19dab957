/* What the program has allocated and freed on this PE, and from where. It is kept only while a tool
 * is on. Any thread may call any of these. */
#ifndef STRATA_CORE_LEDGER_H
#define STRATA_CORE_LEDGER_H

#include "core/call.h"
#include "spaces/lookup.h"

/* A place in the program that allocates or frees. It lasts until the ledger is cleared. */
struct strata_site {
    struct strata_origin origin;
    size_t index; /* sites are numbered from 0 as they appear */
};

/* A freed block is remembered until any of its bytes are allocated again. */
struct strata_entry {
    struct strata_extent extent; /* the bytes asked for */
    const struct strata_site *allocated;
    const struct strata_site *freed; /* NULL while it lives */
};

/* False if no block, live or freed, holds the address. Recent answers are cached for each thread.
 */
bool strata_ledger_find(const void *address, struct strata_entry *found);

/* In order of address. `visit` may not call the ledger. */
void strata_ledger_walk(void (*visit)(const struct strata_entry *entry, void *state), void *state);

void strata_ledger_add(struct strata_extent block, struct strata_origin origin);
/* Does nothing unless a live block starts at the address. */
void strata_ledger_free(const void *address, struct strata_origin origin);
/* Undoes that, for a block that was not given up after all. */
void strata_ledger_revive(const void *address);
void strata_ledger_forget(struct strata_extent range);
void strata_ledger_clear(void);

#endif
