/* Who is at the other end of a loopback TCP connection. */
#ifndef STRATA_OSHRUN_PEER_USER_H
#define STRATA_OSHRUN_PEER_USER_H

#include <stdbool.h>

/* False also when the kernel will not say, as in some sandboxes. */
bool strata_peer_is_another_user(int connection);

#endif
