/* A fabric within one process that takes every liberty the interface allows: it is often busy,
 * reads buffers late, reorders messages and one-sided operations, and has no atomic but
 * compare-swap. */
#ifndef STRATA_TESTS_UNIT_MOCK_FABRIC_H
#define STRATA_TESTS_UNIT_MOCK_FABRIC_H

#include "transports/fabric.h"

extern const struct strata_fabric mock_fabric;

void mock_fabric_seed(uint64_t seed);
unsigned mock_fabric_messages(void);

/* Hands the main port the last message again, as the next in sequence but with a wrong cookie. */
void mock_fabric_forge_next(void);

#endif
