/* Every process below this one. Under a subreaper, none can leave the tree. */
#ifndef STRATA_OSHRUN_DESCENDANTS_H
#define STRATA_OSHRUN_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

/* Makes this process a subreaper. Children that it already has, such as the tee in
 * `oshrun ... > >(tee log)`, are not the job's, and are left alone from now on. */
void strata_descendants_adopt(void);

bool strata_descendants_include(pid_t id);

/* Leaves out `spared` and everything below it; 0 spares nobody. Returns how many were sent. */
int strata_descendants_signal(int signal_number, pid_t spared);

/* Kills and reaps them all, including any that they start meanwhile. */
void strata_descendants_destroy(void);

#endif
