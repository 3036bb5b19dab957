/* Links: ordered messages between two ports, and the replies that confirm them. Every function
 * needs the port's lock. */
#ifndef STRATA_TRANSPORTS_RELAY_LINK_H
#define STRATA_TRANSPORTS_RELAY_LINK_H

#include "transports/relay/port.h"

/* Makes the record at first use; the connection follows with the first message. */
struct relay_link *strata_link_find(struct relay_port *port, int pe, unsigned peer_port);
struct strata_fabric_link *strata_link_connection(struct relay_link *link);
void strata_links_free(struct relay_port *port);

/* A message to fill in and then queue. */
struct relay_op *strata_link_message(struct relay_link *link, enum strata_wire_type type);

/* Queues a message without calling the fabric. A request follows the link's batch. */
void strata_link_queue(struct relay_link *link, struct relay_op *message);
void strata_link_request(struct relay_link *link, struct relay_op *message, bool wants_reply);

/* Starts an empty batch. Sealing queues it. */
void strata_link_start_batch(struct relay_link *link);
void strata_link_seal(struct relay_link *link, bool wants_reply);

/* Hands the outboxes to the fabric, and with `seal` the batches too. Returns whether any went. */
bool strata_links_send(struct relay_port *port, bool seal);

/* Says where the next `size` bytes of replies go. */
void strata_link_expect(struct relay_link *link, void *dest, size_t size);
void strata_link_take_reply(struct relay_link *link, const char *body, size_t size);

/* Makes each open link's goal a reply to everything sent so far. */
void strata_links_confirm(struct relay_port *port);

#endif
