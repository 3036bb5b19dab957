/* usage: soak SEED SECONDS ROUNDS [leak]
 * In each epoch, each of a few threads plays ROUNDS rounds on a team of its own. A round makes and
 * destroys a team, a context and perhaps a space. "leak" keeps the spaces, to test the test. */
#define _GNU_SOURCE
#include "soak.h"

#include <inttypes.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LANES = 3, FEWEST_EPOCHS = 8, KEPT_BLOCKS = 8, KEPT_WORDS = 2048, SPACE_BYTES = 1 << 20 };
enum { LONG_MESSAGE = 1 << 16 };

/* A thread's place. Its blocks live through many rounds, among those that come and go. */
struct lane {
    uint64_t state;
    shmem_team_t team;
    shmem_space_t space;
    struct {
        uint64_t *words;
        size_t count;
        uint64_t seed;
    } kept[KEPT_BLOCKS];
};

static struct lane lanes[LANES];
static uint64_t global_block[sizeof(struct block) / sizeof(uint64_t) + MOST_PES * SECTION_WORDS];
static long rounds_per_epoch;
static bool leaks;

void expect(uint64_t seed, const char *what, uint64_t found, uint64_t wanted)
{
    if (found == wanted) return;
    fprintf(stderr, "PE %d, round %" PRIx64 ": %s is %" PRIx64 ", not %" PRIx64 "\n", shmem_my_pe(),
            seed, what, found, wanted);
    shmem_global_exit(1);
}

static shmem_space_t create_space(shmem_team_t team, size_t size)
{
    shmem_space_t space;
    if (shmem_space_create(team, (shmem_space_config_t){.size = size}, &space) != 0)
        expect(0, shmemx_space_error(), false, true);
    return space;
}

static void replace_kept_block(struct lane *lane, uint64_t seed)
{
    uint64_t state = seed;
    __typeof__(*lane->kept) *kept = &lane->kept[below(&state, KEPT_BLOCKS)];
    size_t count = length_up_to(&state, KEPT_WORDS), bytes = count * sizeof *kept->words;
    bool resizes = below(&state, 2);
    if (resizes) kept->words = shmem_space_realloc(lane->space, kept->words, bytes);
    for (size_t i = 0; kept->words && i < kept->count && (i < count || !resizes); i++)
        expect(seed, "a word of an old block", kept->words[i], mix(kept->seed, i));
    if (!resizes) {
        size_t alignment = (size_t)8 << below(&state, 10);
        shmem_space_free(lane->space, kept->words);
        kept->words = shmem_space_align(lane->space, alignment, bytes);
        expect(seed, "a misalignment", (uintptr_t)kept->words % alignment, 0);
    }
    expect(seed, "an allocation's success", kept->words != NULL, true);
    kept->count = count;
    kept->seed = seed + (uint64_t)shmem_my_pe();
    for (size_t i = 0; kept->words && i < count; i++)
        kept->words[i] = mix(kept->seed, i);
}

static void play(struct round *round, uint64_t *state, bool in_globals)
{
    static const long options[] = {0, SHMEM_CTX_PRIVATE, SHMEM_CTX_SERIALIZED};
    round->rank = shmem_team_my_pe(round->team);
    round->size = shmem_team_n_pes(round->team);
    int status = shmem_team_create_ctx(round->team, options[below(state, 3)], &round->ctx);
    expect(round->seed, "a context's status", (uint64_t)status, 0);
    bool batches = below(state, 4) == 0;
    if (batches) shmem_ctx_session_start(round->ctx, SHMEM_CTX_SESSION_BATCH, NULL, 0);

    size_t bytes = block_bytes(round->size);
    void *block =
        in_globals ? memset(global_block, 0, bytes) : shmem_space_calloc(round->space, 1, bytes);
    expect(round->seed, "an allocation's success", block != NULL, true);
    shmem_team_sync(round->team);
    soak_transfers(round, block);
    if (batches) shmem_ctx_session_stop(round->ctx);
    soak_collectives(round);
    if (!in_globals) shmem_space_free(round->space, block);
    shmem_ctx_destroy(round->ctx);
}

static void play_round(struct lane *lane)
{
    struct round round = {.seed = draw(&lane->state), .space = lane->space};
    uint64_t state = mix(round.seed, UINT64_MAX);
    replace_kept_block(lane, draw(&state));

    size_t pes = (size_t)shmem_n_pes(), start = 0, stride = 1, size = pes;
    bool has_own_space = below(&state, 2);
    if (has_own_space) {
        start = below(&state, (pes + 1) / 2);
        stride += below(&state, 2);
        size = (pes - start + stride - 1) / stride;
        size -= below(&state, (size + 1) / 2);
    }
    const shmem_team_config_t config = {.num_contexts = 1};
    int status = shmem_team_split_strided(lane->team, (int)start, (int)stride, (int)size, &config,
                                          SHMEM_TEAM_NUM_CONTEXTS, &round.team);
    expect(round.seed, "a split's status", (uint64_t)status, 0);
    if (round.team == SHMEM_TEAM_INVALID) return;
    if (has_own_space)
        round.space = create_space(round.team, 3 * block_bytes((int)size) + below(&state, 100000));
    play(&round, &state, lane == lanes && !has_own_space && below(&state, 2));
    if (has_own_space && !leaks) shmem_space_destroy(round.space);
    shmem_team_destroy(round.team);
}

static void *run_lane(void *lane)
{
    for (long round = 0; round < rounds_per_epoch; round++)
        play_round(lane);
    return NULL;
}

static void open_lanes(uint64_t seed)
{
    for (int i = 0; i < LANES; i++) {
        struct lane *lane = &lanes[i];
        *lane = (struct lane){mix(seed, (uint64_t)i), SHMEM_TEAM_WORLD, SHMEM_SPACE_DEFAULT, {{0}}};
        if (i > 0) {
            shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, shmem_n_pes(), NULL, 0, &lane->team);
            lane->space = create_space(lane->team, SPACE_BYTES);
        }
        /* Pages are committed as they are touched, which would look like growth. */
        shmem_space_free(lane->space, shmem_space_calloc(lane->space, 1, SPACE_BYTES));
    }
}

/* A network keeps a port for each private context that was ever open beside others, and connects
 * each at first use. UCX gives a port a pool of buffers at its first long message. Left to chance,
 * those and the thread of batching sessions would come late, and look like growth too. */
static void warm_up(void)
{
    shmem_ctx_t contexts[1 + LANES] = {SHMEM_CTX_DEFAULT};
    for (int i = 1; i <= LANES; i++)
        expect(0, "a context's status", (uint64_t)shmem_ctx_create(SHMEM_CTX_PRIVATE, &contexts[i]),
               0);
    static uint64_t signal;
    char *dest = shmem_malloc(LONG_MESSAGE), *source = shmem_calloc(1, LONG_MESSAGE);
    for (int i = 0; i <= LANES; i++) {
        for (int pe = 0; pe < shmem_n_pes(); pe++) {
            shmem_ctx_uint64_g(contexts[i], global_block, pe);
            for (size_t size = 1024; size <= LONG_MESSAGE; size *= 4)
                shmem_ctx_putmem_signal(contexts[i], dest, source, size, &signal, 1,
                                        SHMEM_SIGNAL_ADD, pe);
        }
    }
    shmem_ctx_session_start(contexts[1], SHMEM_CTX_SESSION_BATCH, NULL, 0);
    shmem_ctx_uint64_atomic_add(contexts[1], global_block, 0, shmem_my_pe());
    shmem_ctx_session_stop(contexts[1]);
    for (int i = 1; i <= LANES; i++)
        shmem_ctx_destroy(contexts[i]);
    shmem_free(source);
    shmem_free(dest);
}

static void run_epoch(void)
{
    pthread_t threads[LANES];
    for (int i = 1; i < LANES; i++)
        if (pthread_create(&threads[i], NULL, run_lane, &lanes[i]) != 0) abort();
    run_lane(&lanes[0]);
    for (int i = 1; i < LANES; i++)
        pthread_join(threads[i], NULL);
    shmem_barrier_all();
}

int main(int argc, char **argv)
{
    static int has_time, all_have_time;
    /* Else glibc adds arenas as threads happen to collide. */
    mallopt(M_ARENA_MAX, 1);
    /* This fills each new block. Else libfabric's buffers become resident one by one, for minutes.
     */
    mallopt(M_PERTURB, 0xa5);
    shmem_init_thread(SHMEM_THREAD_MULTIPLE, &(int){0});
    if (argc < 4 || shmem_n_pes() > MOST_PES) return 2;
    time_t end = time(NULL) + strtol(argv[2], NULL, 10);
    rounds_per_epoch = strtol(argv[3], NULL, 10);
    leaks = argc > 4;
    open_lanes(strtoull(argv[1], NULL, 10));
    warm_up();
    int epoch = 0;
    for (; epoch < FEWEST_EPOCHS || all_have_time; epoch++) {
        run_epoch();
        print_resources(epoch);
        has_time = time(NULL) < end;
        shmem_int_min_reduce(SHMEM_TEAM_WORLD, &all_have_time, &has_time, 1);
    }
    printf("PE %d had right answers in %ld rounds\n", shmem_my_pe(),
           epoch * rounds_per_epoch * LANES);
    shmem_finalize();
    return 0;
}
