/* Each question takes a copy of the book, in which the threads' lanes are added up. */
#include "profile/query.h"

#include "profile/profile.h"
#include "profile/record.h"
#include "profile/sites.h"

#include <stdlib.h>

static struct strata_book *own_copy(void)
{
    struct strata_book *book = strata_book_new_copy();
    strata_book_copy(strata_job.pe, book);
    return book;
}

static void add_flows(shmemx_profile_t *counters, const struct strata_flows *flows,
                      enum strata_reach reach)
{
    shmemx_profile_tally_t *kinds[] = {&counters->of_puts, &counters->of_gets,
                                       &counters->of_atomics, &counters->of_collectives};
    shmemx_profile_tally_t *reaches[] = {&counters->to_self, &counters->to_same_node,
                                         &counters->to_other_node};
    for (int flow = 0; flow < STRATA_FLOWS; flow++) {
        kinds[flow]->operations += flows->of[flow].operations;
        kinds[flow]->bytes += flows->of[flow].bytes;
        reaches[reach]->operations += flows->of[flow].operations;
        reaches[reach]->bytes += flows->of[flow].bytes;
    }
}

static void add_site(shmemx_profile_t *counters, const struct strata_book *book, size_t site)
{
    for (int reach = 0; reach < STRATA_REACHES; reach++)
        add_flows(counters, &book->lanes[0].sites[site].to[reach], reach);
}

/* Of one routine, or with NULL of all. */
static void add_calls(shmemx_profile_t *counters, const struct strata_book *book, const char *name)
{
    for (size_t i = 0; i < book->head.call_count; i++) {
        if (name && strcmp(book->calls[i].routine, name) != 0) continue;
        counters->calls += book->lanes[0].calls[i].calls;
        counters->library_ns += book->lanes[0].calls[i].ns;
        counters->waited_ns += book->lanes[0].calls[i].waited_ns;
    }
}

bool strata_profile_of_all(shmemx_profile_t *counters)
{
    if (!strata_book) return false;
    struct strata_book *book = own_copy();
    for (size_t site = 0; site < book->head.site_count; site++)
        add_site(counters, book, site);
    add_calls(counters, book, NULL);
    counters->profiled_ns = strata_book_profiled_ns(book, strata_profile_age_ns());
    free(book);
    return true;
}

bool strata_profile_of_pe(int pe, shmemx_profile_t *counters)
{
    if (!strata_book || pe < 0 || pe >= strata_job.pe_count) return false;
    struct strata_flows flows = strata_record_flows_to(pe);
    add_flows(counters, &flows, strata_reach_of(pe));
    return true;
}

bool strata_profile_of_space(const struct shmem_space *space, shmemx_profile_t *counters)
{
    if (!strata_book || !space) return false;
    size_t inside = strata_site_of(space->region->extent.base, &(struct strata_site_cache){0});
    struct strata_book *book = own_copy();
    size_t entry = book->sites[inside].space;
    for (size_t site = 0; site < book->head.site_count; site++)
        if (book->sites[site].space == entry) add_site(counters, book, site);
    counters->peak_bytes = book->spaces[entry].peak;
    free(book);
    return true;
}

bool strata_profile_of_allocation(const void *address, shmemx_profile_t *counters)
{
    if (!strata_book) return false;
    size_t site = strata_site_of(address, &(struct strata_site_cache){0});
    struct strata_book *book = own_copy();
    bool is_known = book->sites[site].kind != STRATA_SITE_REST;
    if (is_known) add_site(counters, book, site);
    counters->peak_bytes = book->sites[site].peak;
    free(book);
    return is_known;
}

bool strata_profile_of_routine(const char *name, shmemx_profile_t *counters)
{
    if (!strata_book || !name) return false;
    struct strata_book *book = own_copy();
    add_calls(counters, book, name);
    free(book);
    return true;
}
