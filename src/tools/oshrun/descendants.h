/* Every process below this one. The caller is a subreaper, so none can leave the tree. */
#ifndef STRATA_OSHRUN_DESCENDANTS_H
#define STRATA_OSHRUN_DESCENDANTS_H

#include <sys/types.h>

/* Leaves out `spared` and everything below it; 0 spares nobody. Returns how many were sent. */
int strata_descendants_signal(int signal_number, pid_t spared);

/* Kills and reaps them all, including any that they start meanwhile. */
void strata_descendants_destroy(void);

#endif
