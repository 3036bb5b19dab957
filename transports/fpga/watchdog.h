/* A thread that reports the card's errors while the program computes, or waits on its own memory.
 * It also probes the next node, so that a dead one is noticed with nothing on its way there,
 * and rings for batches that the program has left in a ring. */
#ifndef STRATA_TRANSPORTS_FPGA_WATCHDOG_H
#define STRATA_TRANSPORTS_FPGA_WATCHDOG_H

#include "transports/transport.h"

void strata_fpga_watchdog_start(void);

/* The first target that is offered is the one probed, and must last until the watchdog stops. */
void strata_fpga_watchdog_offer(struct strata_target target);

/* May be called again. */
void strata_fpga_watchdog_stop(void);

/* A stream, whose lock the caller holds, has a batch that it has not rung. The watchdog rings it in
 * about a millisecond, unless a thread that has nothing better to do ends the batches first. */
void strata_fpga_watchdog_hurry(void);
void strata_fpga_watchdog_end_batches(void);

#endif
