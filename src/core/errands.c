/* An errand is a put with a signal, and so is its answer, which any transport can carry. Each PE
 * has a tray for each other PE, and one errand at a time with each. The signal flips the sender's
 * bit in the home's bells, which the home only reads. */
#include "core/errands.h"

#include "base/thread.h"
#include "base/wait.h"
#include "core/control.h"
#include "core/incoherent.h"
#include "hangs/notice.h"

#include <shmem/spaces.h>

/* A step's action is an atomic operation, or this. Its operands or data follow it. */
enum { STORE = 255 };
struct step {
    uint64_t offset;
    uint32_t action;
    uint32_t size;
};

struct tray {
    struct strata_errand_text errand; /* from the peer */
    uint64_t answer;                  /* to this PE's last errand for the peer */
    uint64_t answers;
};

struct bell {
    uint64_t rung;
    uint64_t heard;
};

enum { SENDER_LOCKS = 64 };

static struct {
    pthread_mutex_t lock; /* over all of this, and serving */
    bool has_thread;
    pthread_t thread;
    uint32_t is_stopping;
    struct strata_region *regions[STRATA_MAX_SPACES + SHMEM_MAX_PARTITIONS];
    size_t count;
} desk = {.lock = PTHREAD_MUTEX_INITIALIZER};

static pthread_mutex_t sender_locks[SENDER_LOCKS] = {[0 ... SENDER_LOCKS - 1] =
                                                         PTHREAD_MUTEX_INITIALIZER};

static int bell_count(void)
{
    return (strata_job.pe_count + 63) / 64;
}

size_t strata_errands_bytes(void)
{
    return (size_t)strata_job.pe_count * sizeof(struct tray) +
           (size_t)bell_count() * sizeof(struct bell);
}

static struct tray *tray_for(int peer)
{
    size_t start = strata_control_block_place(STRATA_BLOCKS).offset;
    return (struct tray *)(strata_control->extent.base + start) + peer;
}

static struct bell *bells(void)
{
    return (struct bell *)tray_for(strata_job.pe_count);
}

/* The destinations are given by this PE's addresses for them. */
static void send(int pe, const void *dest, const void *data, size_t size, const uint64_t *signal,
                 uint64_t addend)
{
    const struct strata_extent *own = &strata_control->extent;
    struct strata_route body = strata_route_to(
        NULL, (struct strata_place){strata_control, strata_extent_offset(own, dest)}, pe);
    struct strata_route flag = body;
    flag.place.offset = strata_extent_offset(own, signal);
    strata_route_put_signal(&body, data, size, &flag,
                            (struct strata_atomic){STRATA_ADD, sizeof *signal, addend, 0},
                            STRATA_ON_RETURN);
}

static const struct strata_region *find_region(uint64_t id, int sender)
{
    for (size_t i = 0; i < desk.count; i++)
        if (desk.regions[i]->id == id) return desk.regions[i];
    strata_fatal(NULL,
                 "PE %d targets a space that this PE has destroyed; synchronise before "
                 "shmem_space_destroy",
                 sender);
}

static size_t operand_bytes(const struct step *step)
{
    return step->action == STORE ? strata_align_up(step->size, sizeof(uint64_t))
                                 : 2 * sizeof(uint64_t);
}

/* Only this job can write the control region, and the sender has checked the bounds. */
static uint64_t carry_out(const struct strata_errand_text *errand, int sender)
{
    char *slice = find_region(errand->region_id, sender)->extent.base;
    uint64_t old = 0;
    for (size_t at = 0; at < errand->size;) {
        const struct step *step = (const struct step *)(errand->steps + at);
        const uint64_t *operands = (const uint64_t *)(step + 1);
        if (step->action == STORE)
            strata_incoherent_store(slice + step->offset, operands, step->size);
        else
            old = strata_incoherent_update(
                slice + step->offset, (struct strata_atomic){(enum strata_atomic_op)step->action,
                                                             step->size, operands[0], operands[1]});
        at += sizeof *step + operand_bytes(step);
    }
    return old;
}

static bool serve(void)
{
    if (pthread_mutex_trylock(&desk.lock) != 0) return false;
    bool served = false;
    for (int i = 0; i < bell_count(); i++) {
        struct bell *bell = &bells()[i];
        /* Pairs with the transport's delivery of the signal. */
        uint64_t news = __atomic_load_n(&bell->rung, __ATOMIC_ACQUIRE) ^ bell->heard;
        bell->heard ^= news;
        for (; news != 0; news &= news - 1, served = true) {
            int sender = 64 * i + __builtin_ctzll(news);
            uint64_t answer = carry_out(&tray_for(sender)->errand, sender);
            const struct tray *theirs = tray_for(strata_job.pe);
            send(sender, &theirs->answer, &answer, sizeof answer, &theirs->answers, 1);
        }
    }
    pthread_mutex_unlock(&desk.lock);
    return served;
}

/* This naps as base/wait.h does, but leaves the network alone: the transport delivers unaided, and
 * a process that exits may halt it under this thread. */
static void *attend(void *unused)
{
    for (uint64_t busy_ns = strata_now_ns();
         !__atomic_load_n(&desk.is_stopping, __ATOMIC_RELAXED);) {
        if (serve()) busy_ns = strata_now_ns();
        uint64_t idle_ns = strata_now_ns() - busy_ns;
        strata_futex_wait(&desk.is_stopping, 0, strata_min(idle_ns / 16, STRATA_MILLISECOND));
    }
    return unused;
}

void strata_errand_begin(struct strata_errand *errand, const struct strata_region *region, int home)
{
    errand->home = home;
    errand->text.region_id = region->id;
    errand->text.size = 0;
}

static void add(struct strata_errand *errand, struct step step, const void *operands, size_t size)
{
    struct strata_errand_text *text = &errand->text;
    size_t length = sizeof step + operand_bytes(&step);
    if (text->size + length > sizeof text->steps) strata_errand_run(errand);
    char *at = memset(text->steps + text->size, 0, length);
    memcpy(at, &step, sizeof step);
    memcpy(at + sizeof step, operands, size);
    text->size += length;
}

void strata_errand_add_store(struct strata_errand *errand, size_t offset, const void *data,
                             size_t size)
{
    if (size != 0) add(errand, (struct step){offset, STORE, (uint32_t)size}, data, size);
}

void strata_errand_add_atomic(struct strata_errand *errand, size_t offset,
                              struct strata_atomic atomic)
{
    const uint64_t operands[] = {atomic.operand, atomic.expected};
    add(errand, (struct step){offset, atomic.op, atomic.width}, operands, sizeof operands);
}

uint64_t strata_errand_run(struct strata_errand *errand)
{
    if (errand->text.size == 0) return 0;
    pthread_mutex_t *lock = &sender_locks[errand->home % SENDER_LOCKS];
    const struct tray *tray = tray_for(errand->home);
    pthread_mutex_lock(lock);
    uint64_t answers = __atomic_load_n(&tray->answers, __ATOMIC_RELAXED);
    uint64_t bit = UINT64_C(1) << strata_job.pe % 64;
    send(errand->home, &tray_for(strata_job.pe)->errand, &errand->text,
         offsetof(struct strata_errand_text, steps) + errand->text.size,
         &bells()[strata_job.pe / 64].rung, answers % 2 == 0 ? bit : -bit);

    /* Pairs with the transport's delivery of the signal. */
    for (struct strata_wait wait = {0};
         __atomic_load_n(&tray->answers, __ATOMIC_ACQUIRE) == answers;)
        if (!serve() && strata_wait_step(&wait, NULL)) strata_notice_network();
    uint64_t answer = tray->answer;
    pthread_mutex_unlock(lock);
    errand->text.size = 0;
    return answer;
}

void strata_errands_offer(struct strata_region *region)
{
    pthread_mutex_lock(&desk.lock);
    desk.regions[desk.count++] = region;
    if (!desk.has_thread) {
        desk.has_thread = true;
        desk.is_stopping = false;
        desk.thread = strata_thread_start("strata-errands", attend, NULL);
        __atomic_add_fetch(&strata_job.library_threads, 1, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&desk.lock);
}

void strata_errands_withdraw(const struct strata_region *region)
{
    pthread_mutex_lock(&desk.lock);
    for (size_t i = 0; i < desk.count; i++)
        if (desk.regions[i] == region) desk.regions[i] = desk.regions[--desk.count];
    pthread_mutex_unlock(&desk.lock);
}

void strata_errands_settle(void)
{
    pthread_mutex_lock(&desk.lock);
    pthread_mutex_unlock(&desk.lock);
}

void strata_errands_close(void)
{
    if (!desk.has_thread) return;
    __atomic_store_n(&desk.is_stopping, true, __ATOMIC_RELAXED);
    strata_futex_wake(&desk.is_stopping);
    pthread_join(desk.thread, NULL);
    desk.has_thread = false;
}
