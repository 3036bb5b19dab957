/* A null pointer is an answer that a correct program may ask for again and again. So the team's
 * first PE warns of the first failure in each partition, and in each of a few other spaces. */
#include "core/exhaustion.h"

#include "base/settings.h"
#include "core/partitions.h"
#include "core/space_name.h"

#include <stdio.h>

enum { CREATED_SPACES_TO_WARN_OF = 4 };

/* No machine has addresses for this, so a size such as -1 is a slip and not a need. */
#define ABSURD_SIZE ((size_t)1 << 56)

static struct {
    pthread_mutex_t lock;
    /* Spaces by their regions' IDs, which are never used again. */
    uint64_t warned_of[SHMEM_MAX_PARTITIONS + CREATED_SPACES_TO_WARN_OF];
    size_t count, created_count;
    const char *unsaid_routine; /* NULL unless the last failure was passed over */
    struct strata_reason unsaid;
} failures = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct strata_reason describe_request(size_t size, size_t alignment, size_t largest_free)
{
    struct strata_reason request;
    /* Rounded, a request that is just too large would look as if it fitted. */
    if (size >= STRATA_KIB && strcmp(STRATA_SIZE(size), STRATA_SIZE(largest_free)) == 0 &&
        size > largest_free)
        strata_refuse(&request, "%s (%zu bytes)", STRATA_SIZE(size), size);
    else
        strata_refuse(&request, "%s", STRATA_SIZE(size));
    if (alignment > STRATA_CACHE_LINE || (alignment > 1 && size <= largest_free))
        strata_refuse(&request, "%s aligned to %s", request.text, STRATA_SIZE(alignment));
    return request;
}

static struct strata_reason advise(const struct shmem_space *space, size_t size, size_t alignment)
{
    struct strata_reason advice;
    const struct strata_allocator *allocator = &space->allocator;
    if (size >= ABSURD_SIZE) {
        strata_refuse(&advice, "check how the size was computed");
        return advice;
    }
    /* Enough however the blocks lie, since the new one can go after them all. */
    size_t enough = size + (allocator->used ? strata_align_up(allocator->capacity, alignment) : 0);
    size_t unit = enough > STRATA_MIB ? STRATA_MIB : STRATA_KIB;
    char amount[32];
    snprintf(amount, sizeof amount, "%zu%c", strata_align_up(enough, unit) / unit,
             unit == STRATA_MIB ? 'M' : 'K');

    int id = strata_partition_id(space);
    const char *first = allocator->used ? "free some, or " : "";
    if (id < 0)
        strata_refuse(&advice, "%screate the space with a size of %s", first, amount);
    else if (strata_partition_has_default_size(id))
        strata_refuse(&advice, "%sraise SHMEM_SYMMETRIC_SIZE to %s", first, amount);
    else
        strata_refuse(&advice, "%sraise SHMEM_SYMMETRIC_PARTITION%d to size=%s", first, id, amount);
    return advice;
}

static bool deserves_warning(const struct shmem_space *space)
{
    for (size_t i = 0; i < failures.count; i++)
        if (failures.warned_of[i] == space->region->id) return false;
    if (failures.count == STRATA_COUNT(failures.warned_of)) return false;
    if (!space->is_partition && failures.created_count++ >= CREATED_SPACES_TO_WARN_OF) return false;
    failures.warned_of[failures.count++] = space->region->id;
    return true;
}

void strata_exhaustion_explain(const char *routine, struct shmem_space *space, size_t size,
                               size_t alignment)
{
    const struct strata_allocator *allocator = &space->allocator;
    size_t largest_free = strata_allocator_largest_free(allocator);
    struct strata_reason *why = strata_space_error();
    strata_refuse(
        why, "%s does not fit in %.100s, whose largest free block is %s (%s of %s is in use); %s",
        describe_request(size, alignment, largest_free).text, strata_space_name_here(space).text,
        STRATA_SIZE(largest_free), STRATA_SIZE(allocator->used), STRATA_SIZE(allocator->capacity),
        advise(space, size, alignment).text);
    if (strata_messages.debug) {
        strata_debug("%s: %s", routine, why->text);
        return;
    }
    if (space->team->rank != 0 || !strata_settings.warn_when_full) return;

    pthread_mutex_lock(&failures.lock);
    bool warns = deserves_warning(space);
    failures.unsaid_routine = warns ? NULL : routine;
    failures.unsaid = *why;
    pthread_mutex_unlock(&failures.lock);
    if (warns) strata_warn(routine, "%s", why->text);
}

void strata_exhaustion_recall(void)
{
    pthread_mutex_lock(&failures.lock);
    if (failures.unsaid_routine)
        strata_warn(failures.unsaid_routine, "at the last call that returned NULL, %s",
                    failures.unsaid.text);
    failures.unsaid_routine = NULL;
    pthread_mutex_unlock(&failures.lock);
}
