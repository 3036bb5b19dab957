/* The pool of streams. One that a context gives back is kept for the next, since opening and
 * closing a queue takes the kernel. */
#include "transports/fpga/streams.h"

#include "transports/fpga/card.h"

#include <stdlib.h>

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static struct fpga_stream **pool;
static size_t pool_size, pool_limit;

/* A quarter are left for other jobs. */
static size_t share_of(size_t count)
{
    return strata_max(1, count * 3 / 4 / (size_t)strata_fpga_card.node_pes);
}

static struct fpga_stream *add_stream(struct strata_reason *why)
{
    struct fpga_stream *stream = strata_allocate(1, sizeof *stream);
    unsigned mode =
        strata_fpga_card.has_twins ? STRATA_NIC_QUEUE_TARGET_ORDER : STRATA_NIC_QUEUE_PACKET_ORDER;
    if (!strata_fpga_queue_open(&stream->queue, mode, why)) {
        free(stream);
        return NULL;
    }
    stream->ledger.queue = &stream->queue;
    /* Neighbouring PEs, and one PE's contexts, are at home on different ports. */
    strata_fpga_twins_open(&stream->twins, &stream->queue,
                           (unsigned)strata_fpga_card.job.pe + (unsigned)pool_size);
    stream->stores.queue = &stream->queue;
    if (strata_fpga_card.job.node_count > 1 && pool_size < share_of(STRATA_NIC_WINDOW_COUNT))
        strata_fpga_stores_open(&stream->stores);
    pool[pool_size] = stream;
    /* Pairs with the load in strata_fpga_stream_at. */
    __atomic_store_n(&pool_size, pool_size + 1, __ATOMIC_RELEASE);
    return stream;
}

void strata_fpga_streams_open(void)
{
    pool_limit = share_of(strata_fpga_card.device->info.queues);
    pool = strata_allocate(pool_limit, sizeof(struct fpga_stream *));
    struct strata_reason why;
    struct fpga_stream *first = add_stream(&why);
    if (!first || !strata_fpga_ledger_open_bounce(&first->ledger, &why))
        strata_fatal("shmem_init", "%s", why.text);
}

void strata_fpga_streams_close(void)
{
    for (; pool_size > 0; pool_size--) {
        struct fpga_stream *stream = pool[pool_size - 1];
        strata_fpga_queue_close(&stream->queue);
        strata_fpga_ledger_close(&stream->ledger);
        strata_fpga_twins_close(&stream->twins);
        free(stream);
    }
    free((void *)pool);
    pool = NULL;
}

struct fpga_stream *strata_fpga_stream_at(size_t number)
{
    return number < __atomic_load_n(&pool_size, __ATOMIC_ACQUIRE) ? pool[number] : NULL;
}

/* Of equals, the latest: the first serves the default context, and so every collective. */
static struct fpga_stream *least_used(void)
{
    struct fpga_stream *least = pool[0];
    for (size_t i = 1; i < pool_size && least->users > 0; i++)
        if (pool[i]->users <= least->users) least = pool[i];
    return least;
}

struct strata_channel *strata_fpga_stream_acquire(bool exclusive)
{
    (void)exclusive;
    pthread_mutex_lock(&pool_lock);
    struct fpga_stream *stream = least_used();
    if (stream->users > 0 && pool_size < pool_limit) {
        struct strata_reason why;
        struct fpga_stream *added = add_stream(&why);
        if (added) {
            stream = added;
        } else {
            strata_debug("contexts share %zu queues from now on: %s", pool_size, why.text);
            pool_limit = pool_size;
        }
    }
    stream->users++;
    pthread_mutex_unlock(&pool_lock);
    return (struct strata_channel *)stream;
}

void strata_fpga_stream_release(struct strata_channel *channel)
{
    struct fpga_stream *stream = strata_fpga_stream_of(channel);
    pthread_mutex_lock(&pool_lock);
    if (--stream->users == 0) stream->queue.is_batching = false;
    pthread_mutex_unlock(&pool_lock);
}
