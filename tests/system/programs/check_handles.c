/* Mistakes with teams, spaces, contexts and locks, made by the last PE. */
#include "check_cases.h"

#include <pthread.h>

static long word, lock;
static shmem_ctx_t ctx;

CASE(destroyed_team)
{
    shmem_team_t team, successor;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes, NULL, 0, &team);
    shmem_team_destroy(team);
    shmem_barrier_all();
    successor = team_of(0, pes);
    if (is_last && successor) shmem_team_my_pe(team);
}

CASE(translation_to_destroyed_team)
{
    shmem_team_t team;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes, NULL, 0, &team);
    shmem_team_destroy(team);
    if (is_last) shmem_team_translate_pe(SHMEM_TEAM_WORLD, 0, team);
}

CASE(destroyed_context)
{
    shmem_ctx_t successor;
    shmem_ctx_create(0, &ctx);
    shmem_ctx_destroy(ctx);
    shmem_team_create_ctx(SHMEM_TEAM_WORLD, 0, &successor);
    if (is_last) shmem_ctx_long_p(ctx, &word, 1, 0);
}

CASE(context_of_destroyed_team)
{
    shmem_team_t team = team_of(0, pes);
    shmem_team_create_ctx(team, 0, &ctx);
    shmem_team_destroy(team);
    if (is_last) shmem_ctx_fence(ctx);
}

CASE(destroyed_space)
{
    shmem_space_t space = space_with(0);
    shmem_space_destroy(space);
    if (is_last) shmem_space_malloc(space, 8);
}

CASE(memory_of_destroyed_space)
{
    shmem_space_t space = space_with(0);
    long *block = shmem_space_malloc(space, 8);
    shmem_space_destroy(space);
    if (is_last) shmem_long_p(block, 1, 0);
}

CASE(memory_of_replaced_space)
{
    shmem_space_t space = space_with(0);
    long *block = shmem_space_malloc(space, 8);
    shmem_space_destroy(space);
    long *successor = shmem_space_malloc(space_with(0), 8);
    if (is_last && successor) shmem_long_p(block, 1, 0);
}

CASE(local_memory_of_destroyed_space)
{
    shmem_space_t space = space_with(0);
    long *block = shmem_space_malloc(space, 8);
    shmem_space_destroy(space);
    if (is_last) shmem_long_get(block, &word, 1, 0);
}

static void *increment(void *times)
{
    for (long i = 0; i != (long)times; i++)
        shmem_ctx_long_atomic_inc(ctx, &word, 0);
    return NULL;
}

static void increment_on_threads(int count, long times)
{
    pthread_t threads[2];
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, increment, (void *)times);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

CASE(private_context)
{
    shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx);
    if (is_last) increment_on_threads(1, 1);
    shmem_ctx_destroy(ctx);
}

/* The threads go on until they collide. */
CASE(serialized_context)
{
    shmem_ctx_create(SHMEM_CTX_SERIALIZED, &ctx);
    if (is_last) increment_on_threads(2, -1);
}

CASE(private_context_outlives_team)
{
    shmem_team_t team = team_of(0, pes);
    if (is_last) shmem_team_create_ctx(team, SHMEM_CTX_PRIVATE, &ctx);
    shmem_team_destroy(team);
}

CASE(private_context_outlives_job)
{
    if (is_last) shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx);
    shmem_finalize();
}

CASE(session_not_stopped)
{
    shmem_ctx_create(0, &ctx);
    if (is_last) shmem_ctx_session_start(ctx, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    shmem_ctx_destroy(ctx);
}

CASE(default_session_not_stopped)
{
    if (is_last) shmem_ctx_session_start(SHMEM_CTX_DEFAULT, 0, NULL, 0);
    shmem_finalize();
}

CASE(session_without_configuration)
{
    if (is_last) shmem_ctx_session_start(SHMEM_CTX_DEFAULT, 0, NULL, SHMEM_CTX_SESSION_TOTAL_OPS);
}

CASE(mistake_in_a_batch)
{
    long *block = shmem_malloc(8);
    shmem_ctx_session_start(SHMEM_CTX_DEFAULT, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    if (is_last) shmem_long_atomic_add(block + 1, 1, 0);
    shmem_ctx_session_stop(SHMEM_CTX_DEFAULT);
}

CASE(bound_context)
{
    long *block = shmem_malloc(8);
    shmem_space_create_ctx(SHMEM_TEAM_WORLD, space_with(0), 0, &ctx);
    if (is_last) shmem_ctx_long_g(ctx, block, 0);
}

CASE(context_bound_later)
{
    uint64_t *block = shmem_space_malloc(space_with(0), 8);
    shmem_ctx_create(0, &ctx);
    shmem_ctx_set_space(SHMEM_SPACE_INVALID, ctx);
    if (is_last) shmem_ctx_long_put_signal(ctx, &word, &word, 1, block, 1, SHMEM_SIGNAL_SET, 0);
}

CASE(no_globals)
{
    shmem_space_create_ctx(SHMEM_TEAM_WORLD, SHMEM_SPACE_DEFAULT, SHMEM_CTX_NO_GLOBAL, &ctx);
    if (is_last) shmem_ctx_long_p(ctx, &word, 1, 0);
}

CASE(too_many_contexts)
{
    shmem_team_t team;
    shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, pes, &(shmem_team_config_t){2},
                             SHMEM_TEAM_NUM_CONTEXTS, &team);
    for (int i = 0; i < (is_last ? 5 : 2); i++)
        shmem_team_create_ctx(team, 0, &ctx);
}

CASE(clear_free_lock)
{
    if (is_last) shmem_clear_lock(&lock);
}

CASE(clear_anothers_lock)
{
    if (me == 0) shmem_set_lock(&lock);
    shmem_barrier_all();
    if (is_last && shmem_test_lock(&lock)) shmem_clear_lock(&lock);
}

CASE(set_held_lock)
{
    if (is_last) shmem_test_lock(&lock);
    if (is_last) shmem_set_lock(&lock);
}

CASE(test_held_lock)
{
    if (is_last) shmem_set_lock(&lock);
    if (is_last) shmem_test_lock(&lock);
}

CASE(correct)
{
    shmem_ctx_create(SHMEM_CTX_SERIALIZED | SHMEM_CTX_NOSTORE, &ctx);
    increment((void *)1);
    increment_on_threads(1, 1);
    shmem_ctx_session_start(ctx, 0, &(shmem_ctx_session_config_t){1}, SHMEM_CTX_SESSION_TOTAL_OPS);
    shmem_ctx_session_start(ctx, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    increment((void *)3);
    shmem_ctx_session_stop(ctx);
    shmem_ctx_destroy(ctx);

    /* More handles than the library goes round. */
    for (int i = 0; i < 300; i++) {
        shmem_team_t team = team_of(0, pes);
        shmem_team_create_ctx(team, 0, &ctx);
        increment((void *)1);
        shmem_team_destroy(team);
    }

    /* A held lock goes with its memory. */
    shmem_space_t space = space_with(0);
    for (int i = 0; i < 2; i++) {
        long *fresh = shmem_space_calloc(space, 1, sizeof *fresh);
        if (is_last) shmem_set_lock(fresh);
        shmem_space_free(space, fresh);
    }
}
