/* Says "ready", and then keeps every PE in the state that the first argument names until the file
 * that the second names exists. At the end each PE checks that its memory is as it left it. */
#include <shmem.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { WORDS = 1 << 16 };

static long global_words[WORDS];
static long *heap_words;
static long released;
static int me, pes;
static const char *state, *go_file;

static long pattern(int pe, int index)
{
    return 0x0101010101L * (pe + 1) + index;
}

static int state_is(const char *name)
{
    return strcmp(state, name) == 0;
}

static int may_go(void)
{
    usleep(2000);
    return access(go_file, F_OK) == 0;
}

static int wrong_words_on(int pe, int count)
{
    static _Thread_local long copy[WORDS];
    int wrong = 0;
    for (int heap = 0; heap < 2; heap++) {
        shmem_long_get(copy, heap ? heap_words : global_words, count, pe);
        for (int i = 0; i < count; i++)
            wrong += copy[i] != pattern(pe, i);
    }
    return wrong;
}

/* The last PE holds the others in their barrier or their wait. */
static int linger(void)
{
    int wrong = 0;
    if (state_is("barrier")) {
        while (me == pes - 1 && !may_go()) {
        }
    } else if (state_is("wait")) {
        while (me == pes - 1 && !may_go()) {
        }
        for (int pe = 0; me == pes - 1 && pe < pes; pe++)
            shmem_long_p(&released, 1, pe);
        shmem_long_wait_until(&released, SHMEM_CMP_EQ, 1);
    } else if (state_is("get")) {
        while (!may_go())
            wrong += wrong_words_on(pes - 1, 1);
    } else {
        while (!may_go()) {
        }
    }
    /* A new context has no connection yet. */
    shmem_ctx_t ctx;
    if (state_is("connect") && shmem_ctx_create(SHMEM_CTX_PRIVATE, &ctx) == 0) {
        wrong += shmem_ctx_long_g(ctx, global_words, pes - 1) != pattern(pes - 1, 0);
        shmem_ctx_destroy(ctx);
    }
    shmem_barrier_all();
    return wrong;
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    state = argv[1];
    go_file = argv[2];
    shmem_init();
    me = shmem_my_pe();
    pes = shmem_n_pes();
    heap_words = shmem_malloc(sizeof global_words);
    for (int i = 0; i < WORDS; i++)
        global_words[i] = heap_words[i] = pattern(me, i);
    shmem_barrier_all();
    printf("PE %d is ready\n", me);

    int wrong = linger();
    for (int pe = 0; pe < pes; pe++)
        wrong += wrong_words_on(pe, WORDS);
    printf("PE %d found %d wrong words\n", me, wrong);
    shmem_finalize();
    return wrong != 0;
}
