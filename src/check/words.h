/* Phrases for the checker's messages. The macros' results last to the end of the full expression.
 */
#ifndef STRATA_CHECK_WORDS_H
#define STRATA_CHECK_WORDS_H

#include "base/source.h"
#include "core/call.h"
#include "core/group.h"
#include "core/ledger.h"

struct strata_phrase {
    char text[240];
};

struct strata_phrase strata_phrase(const char *format, ...) STRATA_PRINTF(1, 2);

/* "shmem_malloc (app.c:41)" */
struct strata_phrase strata_phrase_origin(struct strata_origin origin);
#define STRATA_CALLED(origin) (strata_phrase_origin(origin).text)

/* "the 64-byte block from shmem_malloc (app.c:41)" */
struct strata_phrase strata_phrase_block(const struct strata_entry *block);
#define STRATA_BLOCK(block) (strata_phrase_block(block).text)

/* "byte 8 of variable counts", which means the same on every PE. */
struct strata_phrase strata_phrase_address(const void *address);
#define STRATA_ADDRESS(address) (strata_phrase_address(address).text)

/* "PE 3" or "PEs 0-2,5". A set has a flag for each PE of the job. */
struct strata_phrase strata_phrase_set(const bool *set);
struct strata_phrase strata_phrase_group(const struct strata_group *group);

/* An origin in a form that another PE can name, and that costs little to make. */
struct strata_shared_origin {
    char routine[48];
    char object[256]; /* empty for the program, which is the same on every PE */
    uintptr_t address;
};
void strata_origin_share(struct strata_origin origin, struct strata_shared_origin *shared);
struct strata_phrase strata_phrase_shared(const struct strata_shared_origin *shared);

#endif
