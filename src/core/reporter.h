/* Lets the job be asked what it waits for. oshrun reads its own PEs' boards. Under another launcher
 * a PE that gets SIGQUIT or SIGURG reads those of its node. */
#ifndef STRATA_CORE_REPORTER_H
#define STRATA_CORE_REPORTER_H

/* First and last in the library's life. */
void strata_reporter_open(void);
void strata_reporter_close(void);

/* For as long as the control region is open. */
void strata_reporter_join_node(void);
void strata_reporter_leave_node(void);

#endif
