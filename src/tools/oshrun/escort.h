/* Stays beside another launcher. When a host is cut off, mpirun and prterun end the PEs that they
 * can reach, and then wait for the lost host until TCP gives up, a quarter of an hour later. */
#ifndef STRATA_OSHRUN_ESCORT_H
#define STRATA_OSHRUN_ESCORT_H

#include <stdbool.h>

struct strata_escort {
    int pes;
    double timeout; /* seconds; 0 for none */
    bool is_under_slurm;
};

/* Returns only in a child, which is to become the launcher. The parent exits when that has. */
void strata_escort_split(const struct strata_escort *job);

#endif
