/* The thread that serves other PEs and sends held batches while the program computes. */
#ifndef STRATA_TRANSPORTS_RELAY_BACKGROUND_H
#define STRATA_TRANSPORTS_RELAY_BACKGROUND_H

struct relay_port;

void strata_background_start(void);
void strata_background_stop(void);

/* A port has work that must not wait for the program's next call. */
void strata_background_rouse(void);

/* The program is polling this port itself, so the thread keeps out of its way. */
void strata_background_note_polling(struct relay_port *port);

#endif
