/* Reads the books one at a time and adds them up, so it needs room for one of them only. */
#include "profile/report.h"

#include <search.h>
#include <stdlib.h>

/* An entry's row. Rows go by their text, since a compiler may make several copies of a line, and
 * different PEs may run different ones. Naming is slow, so this keeps the outcome. */
struct known {
    uint64_t identity;
    void *row;
    struct strata_call_row *routine;
};

static int by_identity(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* A new row is all zeros but for its identity. */
static void *row_of(struct strata_rows *table, uint64_t identity, size_t size, bool *is_new)
{
    void **node = tfind(&identity, &table->tree, by_identity);
    *is_new = node == NULL;
    if (node) return *node;
    if (table->count == 0 || strata_is_power_of_two(table->count)) {
        void **rows = strata_allocate(2 * table->count, sizeof *rows);
        if (table->count != 0) memcpy(rows, table->rows, table->count * sizeof *rows);
        free(table->rows);
        table->rows = rows;
    }
    uint64_t *row = table->rows[table->count++] = strata_allocate(1, size);
    *row = identity;
    if (!tsearch(row, &table->tree, by_identity))
        strata_fatal("SHMEM_PROFILE", "no private memory is left; raise ulimit -v");
    return row;
}

static void free_rows(struct strata_rows *table)
{
    tdestroy(table->tree, free);
    free(table->rows);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return strata_hash(hash, text, strlen(text) + 1);
}

static struct strata_call_row *call_row(struct strata_rows *table,
                                        const struct strata_call_entry *entry,
                                        struct strata_source place)
{
    uint64_t identity = hash_text(STRATA_HASH_SEED, entry->routine);
    identity = hash_text(identity, place.text);
    bool is_new;
    struct strata_call_row *row = row_of(table, identity, sizeof *row, &is_new);
    row->entry = *entry;
    row->place = place;
    return row;
}

static void close_pe(const struct strata_rows *table, int pe)
{
    for (size_t i = 0; i < table->count; i++) {
        struct strata_call_row *row = table->rows[i];
        const struct strata_call_counts *own = &row->of_this_pe;
        if (own->calls == 0) continue;
        strata_call_counts_add(&row->counts, own);
        if (row->pes++ == 0 || own->ns > row->busiest_ns) {
            row->busiest_pe = pe;
            row->busiest_ns = own->ns;
        }
        if (own->delayed_ns > row->of_latest.delayed_ns) {
            row->latest_pe = pe;
            row->of_latest = *own;
        }
        row->of_this_pe = (struct strata_call_counts){0};
    }
}

static void add_calls(struct strata_report *report, const struct strata_book *book, int pe)
{
    for (size_t i = 0; i < book->head.call_count; i++) {
        const struct strata_call_entry *entry = &book->calls[i];
        const struct strata_call_counts *counts = &book->lanes[0].calls[i];
        if (counts->calls == 0) continue;
        bool is_new;
        uint64_t identity = strata_hash(STRATA_HASH_SEED, entry, sizeof *entry);
        struct known *known = row_of(&report->known, identity, sizeof *known, &is_new);
        if (is_new) {
            known->row = call_row(&report->calls, entry, strata_name_call(entry->place));
            known->routine = call_row(&report->routines, entry, (struct strata_source){""});
        }
        struct strata_call_row *call = known->row;
        strata_call_counts_add(&call->of_this_pe, counts);
        strata_call_counts_add(&known->routine->of_this_pe, counts);
        strata_call_counts_add(&report->pes[pe].counts, counts);
        report->pes[pe].ns[entry->activity] += counts->ns;
    }
    close_pe(&report->calls, pe);
    close_pe(&report->routines, pe);
}

static uint64_t hash_stack(uint64_t hash, const struct strata_stack_names *stack)
{
    for (int i = 0; i < STRATA_STACK_DEPTH; i++)
        hash = hash_text(hash, stack->frames[i].text);
    return hash;
}

/* Entries of one PE stay apart although they read the same: a line may allocate twice. */
static void *row_not_yet_of(int pe, struct strata_rows *table, uint64_t identity, size_t size)
{
    for (bool is_new;; identity++) {
        struct strata_row_head *row = row_of(table, identity, size, &is_new);
        if (is_new || row->last_pe != pe) return row;
    }
}

static struct strata_space_row *space_row(struct strata_rows *spaces,
                                          const struct strata_space_entry *entry, int pe)
{
    struct strata_stack_names stack = strata_name_stack(&entry->stack);
    uint64_t identity =
        hash_stack(hash_text(strata_identity_of_traits(entry), entry->name), &stack);
    size_t count = spaces->count;
    struct strata_space_row *row = row_not_yet_of(pe, spaces, identity, sizeof *row);
    if (spaces->count > count)
        *row = (struct strata_space_row){row->head, *entry, stack, .index = count};
    return row;
}

static struct strata_space_row *add_space(struct strata_report *report,
                                          const struct strata_space_entry *entry, int pe)
{
    bool is_new;
    struct known *known = row_of(&report->known, entry->identity, sizeof *known, &is_new);
    if (is_new) known->row = space_row(&report->spaces, entry, pe);
    struct strata_space_row *row = known->row;
    row->head.last_pe = pe;
    row->owners += entry->created != 0;
    row->entry.size = strata_max(row->entry.size, entry->size);
    row->entry.created = strata_max(row->entry.created, entry->created);
    row->entry.peak = strata_max(row->entry.peak, entry->peak);
    return row;
}

static struct strata_site_row *site_row(struct strata_rows *sites,
                                        const struct strata_site_entry *entry,
                                        const struct strata_space_row *space, int pe)
{
    struct strata_site_row named = {.entry = *entry, .space = space};
    uint64_t identity = entry->identity;
    if (entry->kind == STRATA_SITE_VARIABLE) {
        named.variable = strata_name_variable(entry->stack.frames[0]);
    } else {
        named.stack = strata_name_stack(&entry->stack);
        identity = strata_hash_word(space->head.identity, entry->kind);
        identity = hash_stack(identity, &named.stack);
    }
    size_t count = sites->count;
    struct strata_site_row *row = row_not_yet_of(pe, sites, identity, sizeof *row);
    named.head = row->head;
    if (sites->count > count) *row = named;
    return row;
}

static void add_site(struct strata_report *report, const struct strata_site_entry *entry,
                     const struct strata_traffic *traffic, struct strata_space_row *space, int pe)
{
    /* A variable has an entry for being asked about, and a rest for its space's sake. */
    if (entry->kind != STRATA_SITE_BLOCKS &&
        strata_traffic_total(traffic, STRATA_TO_SELF).operations == 0)
        return;
    bool is_new;
    struct known *known = row_of(&report->known, entry->identity, sizeof *known, &is_new);
    if (is_new) known->row = site_row(&report->sites, entry, space, pe);
    struct strata_site_row *row = known->row;
    row->head.last_pe = pe;
    row->entry.blocks = strata_max(row->entry.blocks, entry->blocks);
    row->entry.peak = strata_max(row->entry.peak, entry->peak);
    /* Every PE has each variable, whether or not it addresses it; a flat space is one memory. */
    if (entry->kind == STRATA_SITE_VARIABLE)
        row->footprint = row->entry.peak * (uint64_t)strata_job.pe_count;
    else
        row->footprint = space->entry.is_flat ? row->entry.peak : row->footprint + entry->peak;
    strata_traffic_add(&row->traffic, traffic);
    strata_traffic_add(&space->traffic, traffic);
}

static void add_traffic(struct strata_report *report, const struct strata_book *book, int pe)
{
    const struct strata_lane *counts = &book->lanes[0];
    struct strata_space_row *spaces[STRATA_BOOK_SPACES] = {0};
    for (size_t i = 0; i < book->head.space_count; i++)
        spaces[i] = add_space(report, &book->spaces[i], pe);
    for (size_t i = 0; i < book->head.site_count; i++) {
        add_site(report, &book->sites[i], &counts->sites[i], spaces[book->sites[i].space], pe);
        strata_traffic_add(&report->pes[pe].traffic, &counts->sites[i]);
    }
    int row = pe / strata_pes_per_cell(strata_job.pe_count);
    for (int column = 0; column < report->map_side; column++)
        strata_flows_add(&report->map[row * report->map_side + column], &counts->map[column]);
    for (size_t i = 0; i < STRATA_SIZE_CLASSES; i++)
        strata_flows_add(&report->sizes[i], &counts->sizes[i]);
}

static void add_to_total(struct strata_pe_row *total, const struct strata_pe_row *pe)
{
    total->profiled_ns += pe->profiled_ns;
    for (int activity = 0; activity < STRATA_ACTIVITIES; activity++)
        total->ns[activity] += pe->ns[activity];
    strata_call_counts_add(&total->counts, &pe->counts);
    strata_traffic_add(&total->traffic, &pe->traffic);
}

const char *strata_site_name(const struct strata_site_row *site)
{
    return site->entry.kind == STRATA_SITE_VARIABLE ? site->variable.name
                                                    : site->stack.frames[0].text;
}

double strata_site_heat(const struct strata_site_row *site)
{
    uint64_t bytes = strata_traffic_total(&site->traffic, STRATA_TO_SAME_NODE).bytes;
    return site->footprint != 0 ? (double)bytes / (double)site->footprint : 0;
}

static int hottest_first(const void *left, const void *right)
{
    const struct strata_site_row *a = *(void *const *)left, *b = *(void *const *)right;
    double first = strata_site_heat(a), second = strata_site_heat(b);
    if (first != second) return first > second ? -1 : 1;
    if (a->footprint != b->footprint) return a->footprint > b->footprint ? -1 : 1;
    return by_identity(a, b);
}

static int longest_first(const void *left, const void *right)
{
    const struct strata_call_row *a = *(void *const *)left, *b = *(void *const *)right;
    return by_identity(&b->counts.ns, &a->counts.ns);
}

static void sort(struct strata_rows *table, int (*order)(const void *, const void *))
{
    if (table->count != 0) qsort(table->rows, table->count, sizeof *table->rows, order);
}

void strata_report_gather(struct strata_report *report)
{
    int pe_count = strata_job.pe_count, per_cell = strata_pes_per_cell(pe_count);
    report->map_side = (pe_count + per_cell - 1) / per_cell;
    report->map =
        strata_allocate((size_t)report->map_side * (size_t)report->map_side, sizeof *report->map);
    report->pes = strata_allocate((size_t)pe_count, sizeof *report->pes);
    struct strata_book *book = strata_book_new_copy();
    for (int pe = 0; pe < pe_count; pe++) {
        strata_book_copy(pe, book);
        report->is_abridged |= book->head.is_abridged != 0;
        report->pes[pe].profiled_ns = strata_book_profiled_ns(book, report->age_ns);
        add_calls(report, book, pe);
        add_traffic(report, book, pe);
        add_to_total(&report->total, &report->pes[pe]);
    }
    free(book);
    sort(&report->routines, longest_first);
    sort(&report->calls, longest_first);
    sort(&report->sites, hottest_first);
}

void strata_report_free(struct strata_report *report)
{
    free_rows(&report->known);
    free_rows(&report->routines);
    free_rows(&report->calls);
    free_rows(&report->spaces);
    free_rows(&report->sites);
    free(report->map);
    free(report->pes);
}
