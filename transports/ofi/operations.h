/* The operations of transports/fabric.h. */
#ifndef STRATA_TRANSPORTS_OFI_OPERATIONS_H
#define STRATA_TRANSPORTS_OFI_OPERATIONS_H

#include "transports/fabric.h"

/* operations.c */
enum strata_fabric_status strata_ofi_send(struct strata_fabric_link *link,
                                          struct strata_fabric_buffer head,
                                          struct strata_fabric_buffer body,
                                          struct strata_fabric_op *op);
enum strata_fabric_status strata_ofi_put(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer source,
                                         struct strata_fabric_op *op);
enum strata_fabric_status strata_ofi_get(struct strata_fabric_remote remote,
                                         struct strata_fabric_buffer dest,
                                         struct strata_fabric_op *op);

/* atomics.c */
void strata_ofi_list_atomics(unsigned atomics[2][2]);
enum strata_fabric_status strata_ofi_atomic(struct strata_fabric_remote remote,
                                            enum strata_atomic_op kind, unsigned width,
                                            bool fetching, struct strata_fabric_buffer words,
                                            struct strata_fabric_op *op);

/* order.c. The first is called for each put and atomic that starts. */
void strata_ofi_note_write(struct strata_fabric_link *link);
enum strata_fabric_status strata_ofi_flush(struct strata_fabric_port *port,
                                           struct strata_fabric_op *op);
bool strata_ofi_fence(struct strata_fabric_port *port);

#endif
