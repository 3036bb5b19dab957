/* The receiving half of a link: puts messages in order and executes them. */
#ifndef STRATA_TRANSPORTS_RELAY_SERVE_H
#define STRATA_TRANSPORTS_RELAY_SERVE_H

#include "transports/relay/state.h"

/* The fabric's callback. Replies are queued, for the caller of progress to send. */
void strata_serve_message(void *port, const void *head, size_t head_size, const void *body,
                          size_t body_size);

void strata_serve_forget(struct relay_link *link);
_Noreturn void strata_serve_malformed(const struct relay_link *link);

#endif
