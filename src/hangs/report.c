/* Groups like sightings, and draws what follows from several: who has not come to a collective,
 * and who holds a lock. */
#include "hangs/report.h"

#include "base/message.h"
#include "hangs/pe_set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A longer summary gets a line for each group. More groups than this are only counted. */
enum { SUMMARY_WIDTH = 200, MOST_GROUPS = 40 };

enum { UNSEEN = -1 };

struct entry {
    const struct strata_sighting *seen;
    int queue_head; /* the first PE ahead of this one that is not known to wait for its lock */
};

struct group {
    const struct entry *entries;
    size_t count;
};

struct report {
    int pe_count;
    const char *speaker;
    struct entry *entries;
    size_t count;
    int *plights;          /* by PE: one of its sightings', or UNSEEN */
    bool has_unlike_waits; /* in the threads of one PE */
    bool *set;             /* scratch, for the PEs that are named next */
};

static const char *const verbs[STRATA_PLIGHTS][2] = {
    [STRATA_PE_WAITS] = {"waits in", "wait in"},
    [STRATA_PE_POLLS] = {"polls in", "poll in"},
    [STRATA_PE_WAITS_AT_EXIT] = {"waits at exit", "wait at exit"},
    [STRATA_PE_IS_BUSY] = {"is running, with only short waits",
                           "are running, with only short waits"},
    [STRATA_PE_IS_OUTSIDE] = {"is outside the library", "are outside the library"},
    [STRATA_PE_IS_UNSTARTED] = {"has not called shmem_init", "have not called shmem_init"},
    [STRATA_PE_IS_FINALIZED] = {"is past shmem_finalize", "are past shmem_finalize"},
    [STRATA_PE_IS_STOPPED] = {"is stopped", "are stopped"},
    [STRATA_PE_HAS_ENDED] = {"has ended", "have ended"},
    [STRATA_PE_IS_SILENT] = {"did not answer", "did not answer"},
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
typedef int order_fn(const struct entry *a, const struct entry *b);

static int by_place(const struct entry *a, const struct entry *b)
{
    int order = ORDER(a->seen->plight, b->seen->plight);
    return order ? order : strcmp(a->seen->where, b->seen->where);
}

static int by_detail(const struct entry *a, const struct entry *b)
{
    int order = by_place(a, b);
    if (!order) order = strcmp(a->seen->what, b->seen->what);
    if (!order) order = strcmp(a->seen->members, b->seen->members);
    if (!order) order = ORDER(a->seen->identity, b->seen->identity);
    return order ? order : ORDER(a->queue_head, b->queue_head);
}

static int by_lock(const struct entry *a, const struct entry *b)
{
    int order = ORDER(a->seen->awaits, b->seen->awaits);
    return order ? order : ORDER(a->seen->identity, b->seen->identity);
}

static int then_by_pe(const void *left, const void *right, void *first_order)
{
    const struct entry *a = left, *b = right;
    int order = (*(order_fn **)first_order)(a, b);
    return order ? order : ORDER(a->seen->pe, b->seen->pe);
}

static int by_first_pe(const void *left, const void *right)
{
    const struct entry *a = ((const struct group *)left)->entries;
    const struct entry *b = ((const struct group *)right)->entries;
    return a->seen->pe != b->seen->pe ? ORDER(a->seen->pe, b->seen->pe) : ORDER(a, b);
}

/* Reorders the entries. The caller frees the groups, of which the last is empty. */
static struct group *gather(struct report *self, order_fn *order,
                            bool (*is_wanted)(const struct strata_sighting *))
{
    struct group *groups = strata_allocate(self->count + 1, sizeof *groups);
    size_t count = 0;
    qsort_r(self->entries, self->count, sizeof *self->entries, then_by_pe, &order);
    for (const struct entry *entry = self->entries; entry < self->entries + self->count; entry++) {
        if (!is_wanted(entry->seen)) continue;
        if (count == 0 || order(groups[count - 1].entries, entry) != 0)
            groups[count++].entries = entry;
        groups[count - 1].count++;
    }
    qsort(groups, count, sizeof *groups, by_first_pe);
    return groups;
}

static bool is_queued(const struct strata_sighting *seen)
{
    return seen->awaits == STRATA_AWAITS_LOCK;
}

/* Those that it passes are pointed at the head, so that all the walks together take linear time.
 * Sightings of different moments can form a ring, hence the limit. */
static int walk_up(int *ahead_of, int from, size_t limit)
{
    int head = from;
    for (size_t steps = 0; ahead_of[head] && steps < limit; steps++)
        head = ahead_of[head] - 1;
    ahead_of[head] = 0;
    while (from != head) {
        int next = ahead_of[from] - 1;
        ahead_of[from] = head + 1;
        from = next;
    }
    return head;
}

/* Each waiter knows only the PE before it, so the holder is found by walking up the queue. */
static void find_queue_heads(struct report *self)
{
    int *ahead_of = strata_allocate((size_t)self->pe_count, sizeof *ahead_of); /* plus one */
    struct group *queues = gather(self, by_lock, is_queued);
    for (const struct group *queue = queues; queue->count; queue++) {
        struct entry *first = self->entries + (queue->entries - self->entries), *entry;
        for (entry = first; entry < first + queue->count; entry++)
            if (entry->seen->plight == STRATA_PE_WAITS && entry->queue_head >= 0)
                ahead_of[entry->seen->pe] = entry->queue_head + 1;
        for (entry = first; entry < first + queue->count; entry++)
            if (entry->queue_head >= 0)
                entry->queue_head = walk_up(ahead_of, entry->queue_head, queue->count);
        for (entry = first; entry < first + queue->count; entry++)
            ahead_of[entry->seen->pe] = 0;
    }
    free(queues);
    free(ahead_of);
}

/* Prints the scratch set with the verb that agrees, and empties it. */
static void name_set(struct report *self, FILE *out, const char *one, const char *several)
{
    bool is_one = strata_pe_set_size(self->set, self->pe_count) == 1;
    fputs(is_one ? "PE " : "PEs ", out);
    strata_pe_set_print(out, self->set, self->pe_count);
    fprintf(out, " %s", is_one ? one : several);
    memset(self->set, 0, (size_t)self->pe_count * sizeof *self->set);
}

/* Returns how many PEs it has. */
static size_t select_group(struct report *self, const struct group *group)
{
    size_t pes = 0;
    for (size_t i = 0; i < group->count; i++) {
        pes += !self->set[group->entries[i].seen->pe];
        self->set[group->entries[i].seen->pe] = true;
    }
    return pes;
}

static void name_the_rest(struct report *self, FILE *out, const struct group *groups,
                          const char *one, const char *several)
{
    for (; groups->count; groups++)
        select_group(self, groups);
    name_set(self, out, one, several);
}

static bool has_place(const struct strata_sighting *seen)
{
    return seen->plight != STRATA_PE_HAS_MORE_THREADS;
}

static void list_places(struct report *self, FILE *out, const struct group *groups,
                        bool is_one_line)
{
    for (int n = 0; groups[n].count && n <= MOST_GROUPS; n++) {
        const struct strata_sighting *seen = groups[n].entries->seen;
        if (n > 0 && is_one_line) fputs("; ", out);
        if (n == 0 || !is_one_line) fprintf(out, "%s%s: ", n > 0 ? "\n" : "", self->speaker);
        if (n == MOST_GROUPS) {
            name_the_rest(self, out, &groups[n], "is in yet another place", "are in other places");
        } else {
            select_group(self, &groups[n]);
            name_set(self, out, verbs[seen->plight][0], verbs[seen->plight][1]);
            if (seen->where[0]) fprintf(out, " %s", seen->where);
        }
    }
    fputc('\n', out);
}

static void summarise(struct report *self, FILE *out)
{
    struct group *groups = gather(self, by_place, has_place);
    size_t memberships = 0, pes = 0;
    for (const struct group *group = groups; group->count; group++)
        for (size_t i = 0; i < group->count; i++)
            memberships += i == 0 || group->entries[i].seen->pe != group->entries[i - 1].seen->pe;
    for (int pe = 0; pe < self->pe_count; pe++)
        pes += self->plights[pe] != UNSEEN;
    self->has_unlike_waits = memberships > pes;

    list_places(self, out, groups, true);
    if (ftell(out) > SUMMARY_WIDTH) {
        rewind(out); /* the second text is the longer, and so covers the first */
        list_places(self, out, groups, false);
    }
    free(groups);
}

/* The root of a broadcast and the first members of a scan wait for nobody. */
static bool lets_members_leave(const struct strata_sighting *seen)
{
    size_t routine = strcspn(seen->where, " ");
    return memmem(seen->where, routine, "broadcast", strlen("broadcast")) ||
           memmem(seen->where, routine, "scan", strlen("scan"));
}

static bool is_same_routine(const struct strata_sighting *a, const struct strata_sighting *b)
{
    /* A PE that exits meets those that finalize. */
    if (a->plight == STRATA_PE_WAITS_AT_EXIT || b->plight == STRATA_PE_WAITS_AT_EXIT) return true;
    return strncmp(a->where, b->where, strcspn(a->where, " ") + 1) == 0;
}

/* What keeps a report from knowing whether a PE is in a wait; STRATA_PE_WAITS if nothing does. */
static int doubt_about(const struct report *self, int pe)
{
    int plight = self->plights[pe];
    bool is_doubt =
        plight == UNSEEN || plight == STRATA_PE_IS_STOPPED || plight == STRATA_PE_IS_SILENT;
    return is_doubt ? plight : STRATA_PE_WAITS;
}

static void name_absentees(struct report *self, FILE *out, const struct strata_sighting *seen)
{
    bool *is_absent = strata_allocate((size_t)self->pe_count, sizeof *is_absent);
    bool routines_differ = false;
    strata_pe_set_parse(seen->members, is_absent, self->pe_count);
    for (size_t i = 0; i < self->count; i++) {
        const struct strata_sighting *other = self->entries[i].seen;
        if (other->awaits != STRATA_AWAITS_TEAM || other->identity != seen->identity ||
            strcmp(other->members, seen->members) != 0)
            continue;
        is_absent[other->pe] = false;
        routines_differ |= !is_same_routine(seen, other);
    }

    bool may_have_left = lets_members_leave(seen);
    const struct {
        int doubt;
        const char *one, *several;
    } reasons[] = {
        {STRATA_PE_WAITS, may_have_left ? "has not arrived, or has left" : "has not arrived",
         may_have_left ? "have not arrived, or have left" : "have not arrived"},
        {STRATA_PE_IS_STOPPED, "is stopped", "are stopped"},
        {STRATA_PE_IS_SILENT, "did not answer", "did not answer"},
        {UNSEEN, "is on another node", "are on other nodes"},
    };
    int given = 0;
    for (size_t i = 0; i < STRATA_COUNT(reasons); i++) {
        for (int pe = 0; pe < self->pe_count; pe++)
            self->set[pe] = is_absent[pe] && doubt_about(self, pe) == reasons[i].doubt;
        if (strata_pe_set_size(self->set, self->pe_count) == 0) continue;
        fputs(given++ ? " and " : ", where ", out);
        name_set(self, out, reasons[i].one, reasons[i].several);
    }
    if (given == 0) fputs(", where every member has arrived", out);
    if (routines_differ) fputs("; the members are in different routines", out);
    free(is_absent);
}

static void name_holder(const struct report *self, FILE *out, int head)
{
    if (head < 0) return;
    if (doubt_about(self, head) == STRATA_PE_WAITS)
        fprintf(out, ", which PE %d holds", head);
    else
        fprintf(out, ", which PE %d holds or is ahead in the queue for", head);
}

static void explain_wait(struct report *self, FILE *out, const struct group *group, size_t pes)
{
    const struct strata_sighting *seen = group->entries->seen;
    unsigned seconds = seen->seconds;
    for (size_t i = 0; i < group->count; i++)
        if (group->entries[i].seen->seconds < seconds) seconds = group->entries[i].seen->seconds;
    name_set(self, out, "has waited", "have waited");
    if (seconds > 0) fprintf(out, " %u s", seconds);
    if (group->count > pes) fprintf(out, " in %zu threads", group->count);
    if (self->has_unlike_waits && seen->where[0]) fprintf(out, " in %s", seen->where);
    fprintf(out, " %s", seen->what);
    if (seen->awaits == STRATA_AWAITS_TEAM) name_absentees(self, out, seen);
    if (seen->awaits == STRATA_AWAITS_LOCK) name_holder(self, out, group->entries->queue_head);
    /* Each PE has an address of its own. */
    if (group->count == 1 && seen->address) fprintf(out, " (address 0x%" PRIx64 ")", seen->address);
}

static bool has_detail(const struct strata_sighting *seen)
{
    return seen->what[0] != '\0';
}

static void explain(struct report *self, FILE *out, const struct group *group)
{
    const struct strata_sighting *seen = group->entries->seen;
    size_t pes = select_group(self, group);
    if (seen->awaits != STRATA_AWAITS_NOTHING) {
        explain_wait(self, out, group, pes);
        return;
    }
    if (seen->plight == STRATA_PE_HAS_MORE_THREADS)
        name_set(self, out, "has", "each have");
    else if (seen->plight == STRATA_PE_IS_STOPPED)
        name_set(self, out, "was", "were");
    else
        name_set(self, out, "may", "may");
    fprintf(out, " %s", seen->what);
}

static void give_details(struct report *self, FILE *out)
{
    struct group *groups = gather(self, by_detail, has_detail);
    for (int n = 0; groups[n].count && n <= MOST_GROUPS; n++) {
        fprintf(out, "%s:   ", self->speaker);
        if (n == MOST_GROUPS)
            name_the_rest(self, out, &groups[n], "is left out here", "are left out here");
        else
            explain(self, out, &groups[n]);
        fputc('\n', out);
    }
    free(groups);
}

char *strata_hang_report(const struct strata_sightings *seen, int pe_count, const char *speaker)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out) return NULL;
    struct report self = {.pe_count = pe_count,
                          .speaker = speaker,
                          .entries = strata_allocate(seen->count, sizeof *self.entries),
                          .plights = strata_allocate((size_t)pe_count, sizeof *self.plights),
                          .set = strata_allocate((size_t)pe_count, sizeof *self.set)};
    for (int pe = 0; pe < pe_count; pe++)
        self.plights[pe] = UNSEEN;
    for (const struct strata_sighting *one = seen->items; one < seen->items + seen->count; one++) {
        bool is_behind_a_pe = is_queued(one) && one->ahead >= 0 && one->ahead < pe_count;
        self.entries[self.count++] = (struct entry){one, is_behind_a_pe ? one->ahead : -1};
        self.plights[one->pe] = (int)one->plight;
    }

    find_queue_heads(&self);
    summarise(&self, out);
    give_details(&self, out);
    fclose(out);
    free(self.entries);
    free(self.plights);
    free(self.set);
    return text;
}
