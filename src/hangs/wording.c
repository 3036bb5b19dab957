/* Names a notice's caller, variable and team. */
#include "hangs/wording.h"

#include "base/path.h"
#include "base/source.h"
#include "base/variables.h"
#include "hangs/pe_set.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct strata_known_name {
    struct strata_known_name *next;
    struct strata_linked linked;
    struct strata_reason name;
};

typedef void look_up_fn(const char *object, uint64_t address, struct strata_reason *name);

static void look_up_line(const char *object, uint64_t address, struct strata_reason *name)
{
    strata_refuse(name, "%s", strata_source_in((struct strata_code){object, address}).text);
}

static void look_up_variable(const char *object, uint64_t address, struct strata_reason *name)
{
    struct strata_variable variable;
    if (!strata_variable_at(object, address, &variable))
        strata_refuse(name, "%s+0x%" PRIx64, strata_base_name(object), address);
    else if (address == variable.start)
        strata_refuse(name, "%s", variable.name);
    else
        strata_refuse(name, "%s+%" PRIu64, variable.name, address - variable.start);
}

static const char *name_of(struct strata_wording *wording, look_up_fn *look_up,
                           const struct strata_linked *linked)
{
    struct strata_known_name *known = wording->known;
    while (known && (known->linked.address != linked->address ||
                     strcmp(known->linked.object, linked->object) != 0))
        known = known->next;
    if (!known) {
        known = strata_allocate(1, sizeof *known);
        *known = (struct strata_known_name){.next = wording->known, .linked = *linked};
        look_up(linked->object, linked->address, &known->name);
        wording->known = known;
    }
    return known->name.text;
}

void strata_wording_clear(struct strata_wording *wording)
{
    for (struct strata_known_name *known; (known = wording->known); free(known))
        wording->known = known->next;
}

struct strata_reason strata_wording_of_call(struct strata_wording *wording,
                                            const struct strata_notice *notice)
{
    struct strata_reason call;
    if (!notice->caller.object[0])
        strata_refuse(&call, "%s", notice->routine[0] ? notice->routine : "exit");
    else
        strata_refuse(&call, "%s (%s)", notice->routine,
                      name_of(wording, look_up_line, &notice->caller));
    return call;
}

/* The caller frees the text. */
static char *list_members(const struct strata_board *board, const struct strata_awaited *awaited,
                          int pe_count)
{
    bool *members = strata_allocate((size_t)pe_count, sizeof *members);
    for (long rank = 0; rank < awaited->members.size && rank < pe_count; rank++) {
        long pe = awaited->members.start + rank * awaited->members.stride;
        if (awaited->members.indexes_neighbours)
            pe = pe >= 0 && pe < STRATA_BOARD_NEIGHBOURS ? board->neighbours[pe] : -1;
        if (pe >= 0 && pe < pe_count) members[pe] = true;
    }
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        strata_pe_set_print(out, members, pe_count);
        fclose(out);
    }
    free(members);
    return text;
}

void strata_wording_add_wait(struct strata_wording *wording, int pe,
                             const struct strata_board *board, const struct strata_notice *notice,
                             struct strata_sightings *seen)
{
    const struct strata_awaited *awaited = &notice->awaited;
    char *members = awaited->kind == STRATA_AWAITS_TEAM
                        ? list_members(board, awaited, wording->pe_count)
                        : NULL;
    const char *subject = "";
    if (awaited->subject == STRATA_NAME_MEMBERS && members) subject = members;
    if (awaited->subject == STRATA_NAME_GLOBAL)
        subject = name_of(wording, look_up_variable, &notice->variable);
    char what[1000];
    snprintf(what, sizeof what, "%s%.600s%s", awaited->before, subject, awaited->after);

    bool is_exiting = !notice->routine[0];
    struct strata_reason where = {""};
    if (!is_exiting) where = strata_wording_of_call(wording, notice);
    enum strata_plight plight = awaited->is_polling ? STRATA_PE_POLLS : STRATA_PE_WAITS;
    strata_sightings_add(
        seen, (struct strata_sighting){
                  .pe = pe,
                  .plight = is_exiting ? STRATA_PE_WAITS_AT_EXIT : plight,
                  .where = where.text,
                  .what = what,
                  .seconds = (unsigned)((strata_now_ns() - notice->began_ns) / STRATA_SECOND),
                  .awaits = awaited->kind,
                  .identity = awaited->identity,
                  .address = awaited->address,
                  .ahead = awaited->kind == STRATA_AWAITS_LOCK ? awaited->ahead : -1,
                  .members = members});
    free(members);
}
