/* The words chosen here are the same on PEs that wait for the same thing, so that the report can
 * group them. An address is not, and is given apart. */
#include "core/awaited.h"

#include "core/space_name.h"
#include "hangs/notice.h"

#include <inttypes.h>
#include <shmem/sync.h>
#include <stdio.h>

_Static_assert((int)STRATA_BOARD_NEIGHBOURS == (int)STRATA_MAX_NODE_PES, "a board lists a node");

#define WRITE(field, ...) snprintf(field, sizeof field, __VA_ARGS__)

static void post(struct strata_awaited *awaited, struct strata_long_wait wait)
{
    awaited->is_polling = wait.is_polling;
    strata_notice_post(awaited, wait.checks);
}

/* No two of the first member's teams have one block. Members of an active set may not know it. */
static uint64_t identity_of(const struct shmem_team *team)
{
    bool is_predefined =
        team == strata_world || team == strata_node_team || team == strata_closing_team;
    return is_predefined || team->has_handle ? team->blocks[0] : STRATA_BLOCKS;
}

void strata_awaited_team(const struct shmem_team *team, unsigned checks)
{
    const struct strata_group *group = &team->group;
    struct strata_awaited awaited = {
        .kind = STRATA_AWAITS_TEAM,
        .identity = identity_of(team),
        .members = {group->start, group->stride, group->size, group->table != NULL}};
    if (team == strata_closing_team) {
        WRITE(awaited.before, "at the end of the job");
    } else if (team == strata_world) {
        WRITE(awaited.before, "on SHMEM_TEAM_WORLD");
    } else if (team == strata_node_team) {
        WRITE(awaited.before, "on SHMEM_TEAM_SHARED");
    } else {
        WRITE(awaited.before, "on the team of PEs ");
        awaited.subject = STRATA_NAME_MEMBERS;
    }
    post(&awaited, (struct strata_long_wait){checks, false});
}

/* A global variable or constant has a name, which the report looks up. */
static struct strata_awaited about(enum strata_await kind, struct strata_place place,
                                   const char *lead, const char *noun)
{
    const struct strata_region *region = place.region;
    struct strata_awaited awaited = {
        .kind = kind, .address = (region ? (uintptr_t)region->extent.base : 0) + place.offset};
    if (region && region->space) {
        WRITE(awaited.before, "%s%s at offset %zu of %.80s", lead, noun, place.offset,
              strata_space_name(region->space).text);
    } else {
        WRITE(awaited.before, "%s", lead);
        awaited.subject = STRATA_NAME_GLOBAL;
    }
    return awaited;
}

struct number_text {
    char text[24];
};

static struct number_text number_text(const struct strata_awaited_value *value, uint64_t word)
{
    struct number_text number;
    unsigned unused_bits = 64 - 8 * (unsigned)value->width;
    if (value->is_signed)
        WRITE(number.text, "%" PRId64, (int64_t)(word << unused_bits) >> unused_bits);
    else
        WRITE(number.text, "%" PRIu64, word);
    return number;
}

void strata_awaited_variable(struct strata_long_wait wait, const struct strata_awaited_value *value)
{
    static const char *const relations[] = {
        [SHMEM_CMP_EQ] = "equal",    [SHMEM_CMP_NE] = "differ from",
        [SHMEM_CMP_GT] = "exceed",   [SHMEM_CMP_GE] = "be at least",
        [SHMEM_CMP_LT] = "be below", [SHMEM_CMP_LE] = "be at most"};
    struct strata_place place = strata_locate_own(NULL, value->variable, value->width, STRATA_READ);
    struct strata_awaited awaited = about(STRATA_AWAITS_VARIABLE, place, "for ", "the word");
    char others[48] = "";
    if (value->alternatives > 0)
        WRITE(others, ", or for %zu other%s", value->alternatives,
              value->alternatives == 1 ? "" : "s");
    WRITE(awaited.after, " to %.11s %.20s%.34s; it is %.20s", relations[value->comparison],
          number_text(value, value->wanted).text, others, number_text(value, value->found).text);
    post(&awaited, wait);
}

void strata_awaited_lock(struct strata_long_wait wait, struct strata_place lock, int ahead)
{
    struct strata_awaited awaited =
        about(STRATA_AWAITS_LOCK, lock, lock.region->space ? "for " : "for the lock ", "the lock");
    awaited.identity =
        strata_hash(STRATA_HASH_SEED, &lock.region->id, sizeof lock.region->id) + lock.offset;
    awaited.ahead = ahead;
    if (lock.region->is_flat) WRITE(awaited.after, ", whose holder a flat space does not record");
    post(&awaited, wait);
}

void strata_awaited_successor(struct strata_long_wait wait, struct strata_place lock)
{
    struct strata_awaited awaited =
        about(STRATA_AWAITS_VARIABLE, lock, "for the next PE in the queue of ", "the lock");
    post(&awaited, wait);
}
