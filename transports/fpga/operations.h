/* The operations of transport.h, as descriptors. */
#ifndef STRATA_TRANSPORTS_FPGA_OPERATIONS_H
#define STRATA_TRANSPORTS_FPGA_OPERATIONS_H

#include "transports/fpga/streams.h"

void strata_fpga_put(struct strata_channel *channel, const struct strata_target *target,
                     const void *source, size_t size, enum strata_completion completion);
void strata_fpga_get(struct strata_channel *channel, const struct strata_target *target, void *dest,
                     size_t size, enum strata_completion completion);
void strata_fpga_atomic(struct strata_channel *channel, const struct strata_target *target,
                        const struct strata_atomic *atomic, void *result,
                        enum strata_completion completion);
void strata_fpga_put_signal(struct strata_channel *channel, const struct strata_target *target,
                            const void *source, size_t size,
                            const struct strata_target *signal_target,
                            const struct strata_atomic *signal, enum strata_completion completion);
void strata_fpga_fence(struct strata_channel *channel);
void strata_fpga_quiet(struct strata_channel *channel);
void strata_fpga_await_stores(struct strata_channel *channel);
void strata_fpga_set_batching(struct strata_channel *channel, bool batching);

/* Reads a byte and throws it away, so that the card finds out whether the target's node answers.
 * Does nothing if the stream is in use. */
void strata_fpga_probe(struct fpga_stream *stream, const struct strata_target *target);

#endif
