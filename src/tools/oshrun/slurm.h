/* The job step that our srun runs. srun passes on no signal that is harmless, but scancel does. */
#ifndef STRATA_OSHRUN_SLURM_H
#define STRATA_OSHRUN_SLURM_H

/* Seconds that the step has run, or a negative number if it is not running. */
double strata_slurm_step_age(void);

/* Returns why it could not, or NULL. */
const char *strata_slurm_signal_step(const char *signal_name);

#endif
