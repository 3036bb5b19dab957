/* The interface of a path between nodes. A transport sees memory, offsets and PE numbers, never
 * teams or API types. Memory on the same node needs none: shm/ maps it.
 *
 * Every function may be called from any thread. A failure after start-up is fatal. Operations are
 * served while the target PE computes, and none is held back for want of a quiet. */
#ifndef STRATA_TRANSPORTS_TRANSPORT_H
#define STRATA_TRANSPORTS_TRANSPORT_H

#include "base/message.h"

/* One region as a transport knows it: this PE's slice, if any, and the keys of the others. */
struct strata_window;

/* A stream of operations that is ordered and completed apart from all others. */
struct strata_channel;

struct strata_target {
    struct strata_window *window;
    size_t offset;
    int pe;
};

enum strata_atomic_op {
    STRATA_FETCH,
    STRATA_SWAP, /* with no result, a set */
    STRATA_COMPARE_SWAP,
    STRATA_ADD,
    STRATA_AND,
    STRATA_OR,
    STRATA_XOR
};

struct strata_atomic {
    enum strata_atomic_op op;
    unsigned width; /* 4 or 8 bytes */
    uint64_t operand;
    uint64_t expected;
};

struct strata_blocks; /* in shm/access.h */

/* When the caller gets its buffer back: a put's source, or the result of a get or an atomic. */
enum strata_completion { STRATA_ON_RETURN, STRATA_BY_QUIET };

struct strata_transport_job {
    int pe;
    int pe_count;
    int watched_pe; /* on another node, whose silence this PE reports; -1 for none */
    bool is_one_machine;
    bool needs_hardware; /* fail to open unless the network is an RDMA card's */
    bool is_named;       /* the user asked for this transport, so it may simulate its hardware */
    bool is_a_trial;     /* it will be closed without being started */
    int node_count;
    const int *node_of; /* by PE, until the transport closes; NULL on one node */
};

/* Opening is local. Each PE then adds every PE's card, its own too, and starts. */
struct strata_transport {
    const void *(*card)(size_t *size);
    void (*add_peer)(int pe, const void *card, size_t size);
    void (*start)(void);
    /* Every PE is ending, so from now on a lost peer is no error. */
    void (*retire)(void);
    /* Stops its threads, for a process that exits without closing. */
    void (*halt)(void);
    void (*close)(void);

    /* These are known once it has started. */
    char description[200];
    /* If false, every atomic of the job goes through the transport, those on this node too. */
    bool atomics_match_cpu;
    /* Where they do, whether a fence keeps later stores behind those atomics. Else that takes a
     * quiet. */
    bool fence_covers_own_node;
    bool pins_memory;

    /* `base` is NULL on a PE that only targets the region. Returns NULL on failure. */
    struct strata_window *(*window_open)(void *base, size_t size, struct strata_reason *why);
    /* What another PE needs to reach this slice. It stops working when the window closes. */
    const void *(*window_key)(struct strata_window *window, size_t *size);
    void (*window_add_peer)(struct strata_window *window, int pe, const void *key, size_t size);
    void (*window_close)(struct strata_window *window);

    /* NULL unless its hardware may have memory of its own. The first fails if it has none. A window
     * that is allocated there starts as zeros, and is mapped at `base`; by its `name`, the node's
     * other PEs can map it too. Only the transport's atomics work on that memory. */
    bool (*memory_available)(size_t *bytes, struct strata_reason *why);
    struct strata_window *(*window_allocate)(void *base, size_t size, uint64_t *name,
                                             struct strata_reason *why);
    bool (*memory_map)(uint64_t name, void *address, size_t size, struct strata_reason *why);

    /* An exclusive channel serves one thread, and gets a path of its own where there is one. */
    struct strata_channel *(*channel_open)(bool exclusive);
    void (*channel_close)(struct strata_channel *channel);

    void (*put)(struct strata_channel *channel, const struct strata_target *target,
                const void *source, size_t size, enum strata_completion completion);
    void (*get)(struct strata_channel *channel, const struct strata_target *target, void *dest,
                size_t size, enum strata_completion completion);
    /* `result`, of the atomic's width, is NULL where the old value is not wanted. With no result,
     * and in put_signal, STRATA_ON_RETURN says that the target is probably waiting. */
    void (*atomic)(struct strata_channel *channel, const struct strata_target *target,
                   const struct strata_atomic *atomic, void *result,
                   enum strata_completion completion);
    /* A put, then an atomic on the same PE that takes effect after it. */
    void (*put_signal)(struct strata_channel *channel, const struct strata_target *target,
                       const void *source, size_t size, const struct strata_target *signal_target,
                       const struct strata_atomic *signal, enum strata_completion completion);
    /* NULL, or quicker than a put or get of each block. The target is the first block, and the
     * caller has its buffer back on return. They are known once the transport has started. */
    void (*put_blocks)(struct strata_channel *channel, const struct strata_target *target,
                       const char *source, const struct strata_blocks *blocks);
    void (*get_blocks)(struct strata_channel *channel, const struct strata_target *target,
                       char *dest, const struct strata_blocks *blocks);

    void (*fence)(struct strata_channel *channel);
    void (*quiet)(struct strata_channel *channel);
    /* Optional. Waits for the CPU's posted stores to card memory, as those two do, and no more. */
    void (*await_stores)(struct strata_channel *channel);
    /* While set, the channel may trade latency for fewer messages. */
    void (*set_batching)(struct strata_channel *channel, bool batching);

    /* Called by a PE that is waiting. Returns whether there was anything to do. */
    bool (*progress)(void);

    /* See offload.h. NULL, on every PE alike, if the network does no collectives. */
    const struct strata_offload_ops *offload;
};

#endif
