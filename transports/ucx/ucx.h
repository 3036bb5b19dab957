/* The UCX plug-in. A port is a UCP worker, a link an endpoint, and a message an active message. */
#ifndef STRATA_TRANSPORTS_UCX_UCX_H
#define STRATA_TRANSPORTS_UCX_UCX_H

#include "transports/fabric.h"

#include <ucp/api/ucp.h>

enum { UCX_MESSAGE_ID = 0 };

struct strata_fabric_port {
    ucp_worker_h worker;
    void *owner;
    ucp_address_t *address;
    size_t address_size;
    int descriptor;
    bool is_closing;
    struct strata_fabric_link *links;
};

struct strata_fabric_link {
    ucp_ep_h endpoint;
    struct strata_fabric_port *port;
    int pe;
    struct strata_fabric_link *next;
};

/* UCP addresses remote memory by its virtual address there. */
struct strata_fabric_key {
    ucp_rkey_h rkey;
    uint64_t base;
};

struct strata_ucx {
    const struct strata_fabric_host *host;
    ucp_context_h context;
    ucp_err_handling_mode_t error_mode;
    bool is_hardware;
};
extern struct strata_ucx strata_ucx;

/* Fills in the reason from a failed call, and returns NULL. */
void *strata_ucx_refuse(struct strata_reason *why, const char *call, ucs_status_t status,
                        const char *remedy);

struct strata_fabric_port *strata_ucx_port_open(void *owner, struct strata_reason *why);
void strata_ucx_port_close(struct strata_fabric_port *port);
const void *strata_ucx_port_address(struct strata_fabric_port *port, size_t *size);
bool strata_ucx_progress(struct strata_fabric_port *port);
bool strata_ucx_arm(struct strata_fabric_port *port, int *descriptor);
struct strata_fabric_link *strata_ucx_link_open(struct strata_fabric_port *port,
                                                const void *address, size_t size, int pe,
                                                struct strata_reason *why);
void strata_ucx_fail(const struct strata_fabric_port *port, int pe, ucs_status_t status);

struct strata_fabric_memory *strata_ucx_memory_open(void *base, size_t size, bool is_target,
                                                    struct strata_reason *why);
void strata_ucx_memory_close(struct strata_fabric_memory *memory);
const void *strata_ucx_memory_key(struct strata_fabric_memory *memory, size_t *size);
struct strata_fabric_key *strata_ucx_key_open(struct strata_fabric_link *link, const void *packed,
                                              size_t size, struct strata_reason *why);
void strata_ucx_key_close(struct strata_fabric_key *key);

enum strata_fabric_status strata_ucx_send(struct strata_fabric_link *link,
                                          struct strata_fabric_buffer head,
                                          struct strata_fabric_buffer body,
                                          struct strata_fabric_op *op);
enum strata_fabric_status strata_ucx_put(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer source,
                                         struct strata_fabric_op *op);
enum strata_fabric_status strata_ucx_get(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer dest,
                                         struct strata_fabric_op *op);
enum strata_fabric_status strata_ucx_atomic(struct strata_fabric_remote remote,
                                            enum strata_atomic_op kind, unsigned width,
                                            bool fetching, struct strata_fabric_buffer words,
                                            struct strata_fabric_op *op);
enum strata_fabric_status strata_ucx_flush(struct strata_fabric_port *port,
                                           struct strata_fabric_op *op);
bool strata_ucx_fence(struct strata_fabric_port *port);

#endif
