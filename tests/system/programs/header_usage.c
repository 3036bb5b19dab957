/* Uses the headers as programs do, in the common subset of C99, C11 and C++11. It is only compiled:
 * the API tests check what the calls do. */
#include <shmemx.h>

#if defined(__cplusplus) || __STDC_VERSION__ >= 201112L
#define HAS_GENERIC_FORMS 1
#else
#define HAS_GENERIC_FORMS 0
#endif

/* <complex.h> would take these names. */
float I;
int complex;

static shmem_team_t team = SHMEM_TEAM_WORLD;
static shmem_ctx_t contexts[] = {SHMEM_CTX_DEFAULT, SHMEM_CTX_INVALID};
static shmem_space_t space = SHMEM_SPACE_DEFAULT;
static long sync_words[SHMEM_BARRIER_SYNC_SIZE], longs[4];
static uint64_t signal_word;

static int use_typed_names(void)
{
    shmem_long_p(longs, 1, 0);
    shmem_ctx_long_put_signal(contexts[0], longs, longs + 1, 1, &signal_word, 1, SHMEM_SIGNAL_ADD,
                              0);
    shmem_signal_add(&signal_word, 1, 0);
    shmem_wait_until(longs, SHMEM_CMP_GE, 1);
    shmem_sync(0, 0, 1, sync_words);
    shmem_space_free(space, shmem_space_malloc(space, 8));
    return pshmem_my_pe() + (shmemx_space_of(longs) == SHMEM_SPACE_INVALID) +
           (team == SHMEM_TEAM_INVALID);
}

#if HAS_GENERIC_FORMS
static int use_generic_forms(shmem_ctx_t ctx)
{
    static double doubles[4];
    static unsigned words[4];
    static short flag;
    const double *constant = doubles;
    size_t indices[4];

    shmem_p(doubles, 1.5, 0);
    shmem_put(ctx, doubles, constant + 2, 2, 0);
    shmem_get_nbi(SHMEM_CTX_DEFAULT, doubles, constant + 2, 2, 0);
    shmem_ibput(doubles, constant, 2, 2, 1, 2, 0);
    shmem_put_signal(words, words + 1, 1, &signal_word, 1, SHMEM_SIGNAL_SET, 0);
    shmem_signal_set(ctx, &signal_word, 1, 0);
    shmem_atomic_fetch_or_nbi(ctx, words, words + 1, 1U, 0);
    shmem_atomic_add(longs, shmem_atomic_fetch_inc(ctx, longs + 1, 0), 0);
    shmem_wait_until(&flag, SHMEM_CMP_NE, 0);
    shmem_test_some_vector(words, 2, indices, NULL, SHMEM_CMP_EQ, words + 2);
    shmem_sum_reduce(team, doubles, constant, 4);
    shmem_broadcast(SHMEM_TEAM_SHARED, words, words, 4, 0);
#ifndef __cplusplus
    shmem_put(longs, ((const long[]){1, 2, 3}), 3, 0);
    shmem_put(ctx, longs, (const long[]){1, 2, 3}, 3, 0);
    shmem_wait_until_any(longs, 2, (const int[]){0, 1}, SHMEM_CMP_NE, 0L);
#endif
    return shmem_sync(team) + (shmem_g(constant, 0) > shmem_atomic_fetch(ctx, constant, 0));
}
#endif

int main(void)
{
    shmem_init();
#if HAS_GENERIC_FORMS
    if (use_generic_forms(contexts[0])) shmem_global_exit(1);
#endif
    return use_typed_names();
}
