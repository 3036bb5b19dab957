/* The interface of a plug-in for a network library. A plug-in only translates: it never waits,
 * starts no thread and calls nothing in libshmem. Gathering, ordering, locking, progress and
 * time-outs are the relay's, which turns a fabric into a transport.
 *
 * Calls on one port and its links never overlap. Other calls may, from any thread. */
#ifndef STRATA_TRANSPORTS_FABRIC_H
#define STRATA_TRANSPORTS_FABRIC_H

#include "transports/transport.h"

/* A plug-in exports a `const struct strata_fabric` of this name. It changes with the interface. */
#define STRATA_FABRIC_SYMBOL strata_fabric_1

/* The most that one message holds: a head, and a body that is sent from where it lies. */
enum { STRATA_FABRIC_HEAD_LIMIT = 64, STRATA_FABRIC_BODY_LIMIT = 60 * 1024 };

/* An endpoint with its own queues. Every PE has a main one, which is the target of all one-sided
 * operations. Others only start operations and receive replies. */
struct strata_fabric_port;

/* From a port to one other port, which may be on this node or be the port itself. */
struct strata_fabric_link;

/* Registered memory of this PE, and another PE's key as one link uses it. */
struct strata_fabric_memory;
struct strata_fabric_key;

/* Local memory. `memory` is its registration, or NULL if it has none. */
struct strata_fabric_buffer {
    void *data;
    size_t size;
    struct strata_fabric_memory *memory;
};

/* An operation in flight. It and its buffers stay in place until it is done. */
struct strata_fabric_op {
    uint64_t scratch[16]; /* the plug-in's */
};

enum strata_fabric_status {
    STRATA_FABRIC_DONE,
    STRATA_FABRIC_PENDING, /* host.completed will follow, from progress on the same port */
    STRATA_FABRIC_BUSY     /* nothing happened: try again after progress */
};

/* The relay's side. `owner` is the value given to port_open. None of these calls the plug-in. */
struct strata_fabric_host {
    bool is_one_machine; /* then listen on loopback only, unless the user has chosen devices */
    bool needs_hardware; /* fail to open unless the network is an RDMA card's */
    bool may_offload;    /* false: only messages will be used */
    int pe_count;

    /* A whole message, head then body. The two need not be split as they were sent, the order of
     * messages need not be kept, and the bytes are untrusted and valid only during the call. */
    void (*received)(void *owner, const void *head, size_t head_size, const void *body,
                     size_t body_size);
    void (*completed)(void *owner, struct strata_fabric_op *op);
    /* A link, or with `pe` -1 the port, is broken. An operation that failed never completes: the
     * call that started it returns STRATA_FABRIC_PENDING. */
    void (*failed)(void *owner, int pe, const char *cause);
    void (*debug)(const char *format, ...) STRATA_PRINTF(1, 2);
};

struct strata_fabric_traits {
    char description[96]; /* the library's version, and its provider or devices */
    bool is_hardware;     /* a card does the puts and gets */
    bool has_rma;         /* put, get and flush work, if only in software */
    bool pins_memory;     /* registering commits and locks the pages */
    bool registers_local; /* buffers are better registered beforehand, even for messages */
    size_t largest_transfer;
    /* Bit 1 << op for each atomic that gives right results: [8 bytes wide][fetching]. */
    unsigned atomics[2][2];
};

struct strata_fabric_remote {
    struct strata_fabric_link *link;
    struct strata_fabric_key *key;
    size_t offset; /* from the start of the registered memory */
};

/* Functions with a reason return false or NULL on failure. The others call host.failed. */
struct strata_fabric {
    bool (*open)(const struct strata_fabric_host *host, struct strata_fabric_traits *traits,
                 struct strata_reason *why);
    /* May be followed by another open. */
    void (*close)(void);

    /* The first port opened is the main one, and is closed last. */
    struct strata_fabric_port *(*port_open)(void *owner, struct strata_reason *why);
    /* Drops the port's links and whatever is in flight, without a word to peers or to the host. */
    void (*port_close)(struct strata_fabric_port *port);
    const void *(*port_address)(struct strata_fabric_port *port, size_t *size);
    /* Returns whether anything happened. */
    bool (*progress)(struct strata_fabric_port *port);
    /* Prepares to sleep, after progress has found nothing. False: progress again first. Otherwise
     * *descriptor becomes readable when there is work; -1 means that there is none to wait on. */
    bool (*arm)(struct strata_fabric_port *port, int *descriptor);

    /* Connecting may go on in the background. `pe` is for host.failed. */
    struct strata_fabric_link *(*link_open)(struct strata_fabric_port *port, const void *address,
                                            size_t size, int pe, struct strata_reason *why);

    /* Done when the buffers may be reused. The body may be empty. Delivery is reliable. */
    enum strata_fabric_status (*send)(struct strata_fabric_link *link,
                                      struct strata_fabric_buffer head,
                                      struct strata_fabric_buffer body,
                                      struct strata_fabric_op *op);

    /* `is_target`: for other PEs to reach through the main port, else for local use only. These two
     * count as calls on the main port when `is_target` is set. */
    struct strata_fabric_memory *(*memory_open)(void *base, size_t size, bool is_target,
                                                struct strata_reason *why);
    void (*memory_close)(struct strata_fabric_memory *memory);
    const void *(*memory_key)(struct strata_fabric_memory *memory, size_t *size);
    struct strata_fabric_key *(*key_open)(struct strata_fabric_link *link, const void *key,
                                          size_t size, struct strata_reason *why);
    void (*key_close)(struct strata_fabric_key *key);

    /* A put is done when its source may be reused, and a get when its data has arrived. */
    enum strata_fabric_status (*put)(struct strata_fabric_remote remote,
                                     struct strata_fabric_buffer source,
                                     struct strata_fabric_op *op);
    enum strata_fabric_status (*get)(struct strata_fabric_remote remote,
                                     struct strata_fabric_buffer dest, struct strata_fabric_op *op);
    /* `words` is three uint64_t: the operand, the expected value, and room for the old value, each
     * in its low `width` bytes. STRATA_FETCH and STRATA_COMPARE_SWAP always come with `fetching`.
     */
    enum strata_fabric_status (*atomic)(struct strata_fabric_remote remote,
                                        enum strata_atomic_op kind, unsigned width, bool fetching,
                                        struct strata_fabric_buffer words,
                                        struct strata_fabric_op *op);
    /* Done when the port's earlier puts and atomics are visible at their targets. Several may be
     * in flight. */
    enum strata_fabric_status (*flush)(struct strata_fabric_port *port,
                                       struct strata_fabric_op *op);
    /* Makes the port's earlier puts and atomics take effect at each target before its later puts
     * and atomics. False if the fabric cannot promise that: the relay then flushes. */
    bool (*fence)(struct strata_fabric_port *port);
};

#endif
