/* What the kernel says of another process, or of one of its threads. */
#ifndef STRATA_HANGS_TASK_H
#define STRATA_HANGS_TASK_H

struct strata_task_status {
    char state; /* as in ps(1); 0 if there is no such task */
    int parent; /* of the process */
    unsigned long ticks;
    int process_threads;
};

struct strata_task_status strata_task_read(int pid, int thread);

#endif
