/* Lists the blocks that were never freed, by the line that allocated them. The members of a space
 * all have the same, so its first member speaks for them. */
#include "check/checks.h"

#include <stdlib.h>

enum { LISTED_SITES = 20 };

struct leak {
    const struct strata_site *site;
    struct strata_phrase where;
    size_t blocks;
    size_t bytes;
};

/* By the site's index. */
struct leaks {
    struct leak *items;
    size_t count;
};

static void count_sites(const struct strata_entry *block, void *state)
{
    struct leaks *leaks = state;
    leaks->count = strata_max(leaks->count, block->allocated->index + 1);
}

static void add_block(const struct strata_entry *block, void *state)
{
    const struct leaks *leaks = state;
    const struct shmem_space *space = strata_space_holding(block->extent.base);
    /* A named space's blocks are meant to outlast the job. */
    if (block->freed || !space || space->team->rank != 0 || space->config.name ||
        block->allocated->index >= leaks->count)
        return;
    struct leak *leak = &leaks->items[block->allocated->index];
    leak->site = block->allocated;
    leak->blocks++;
    leak->bytes += block->extent.size;
}

static int by_line(const void *left, const void *right)
{
    return strcmp(((const struct leak *)left)->where.text,
                  ((const struct leak *)right)->where.text);
}

static int by_size(const void *left, const void *right)
{
    const struct leak *a = left, *b = right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes) : by_line(a, b);
}

/* An unrolled loop or an inlined function has several sites on one line. */
static void merge_lines(struct leaks *leaks)
{
    for (size_t i = 0; i < leaks->count; i++)
        if (leaks->items[i].site)
            leaks->items[i].where = strata_phrase_origin(leaks->items[i].site->origin);
    qsort(leaks->items, leaks->count, sizeof *leaks->items, by_line);
    size_t kept = 0;
    for (const struct leak *leak = leaks->items; leak < leaks->items + leaks->count; leak++) {
        if (!leak->site) continue;
        if (kept > 0 && by_line(leak, &leaks->items[kept - 1]) == 0) {
            leaks->items[kept - 1].blocks += leak->blocks;
            leaks->items[kept - 1].bytes += leak->bytes;
        } else {
            leaks->items[kept++] = *leak;
        }
    }
    leaks->count = kept;
}

static struct strata_phrase amount(size_t blocks, size_t bytes)
{
    return blocks == 1 ? strata_phrase("a block of %s was", STRATA_SIZE(bytes))
                       : strata_phrase("%zu blocks, %s in all, were", blocks, STRATA_SIZE(bytes));
}

void strata_check_list_leaks(void)
{
    struct leaks leaks = {0};
    strata_ledger_walk(count_sites, &leaks);
    leaks.items = strata_allocate(leaks.count, sizeof *leaks.items);
    strata_ledger_walk(add_block, &leaks);
    merge_lines(&leaks);
    qsort(leaks.items, leaks.count, sizeof *leaks.items, by_size);

    size_t other_blocks = 0, other_bytes = 0;
    for (size_t i = 0; i < leaks.count; i++) {
        const struct leak *leak = &leaks.items[i];
        if (i < LISTED_SITES) {
            strata_warn(leak->where.text, "%s never freed", amount(leak->blocks, leak->bytes).text);
        } else {
            other_blocks += leak->blocks;
            other_bytes += leak->bytes;
        }
    }
    if (other_blocks > 0)
        strata_warn(NULL, "from other lines, %s never freed",
                    amount(other_blocks, other_bytes).text);
    free(leaks.items);
}
