/* What PE 0 prints at the end of start-up. */
#ifndef STRATA_CORE_INTRODUCTION_H
#define STRATA_CORE_INTRODUCTION_H

/* Warns of misspelt settings, and answers SHMEM_VERSION and SHMEM_INFO. */
void strata_introduce(void);

#endif
