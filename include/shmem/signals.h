/* Signals, and puts that update one when their data has arrived. */
#ifndef STRATA_SHMEM_SIGNALS_H
#define STRATA_SHMEM_SIGNALS_H

#include "types.h"

#define SHMEM_SIGNAL_SET 0
#define SHMEM_SIGNAL_ADD 1

#define STRATA_DECLARE_PUT_SIGNAL(T, put)                                               \
    STRATA_CTX_ROUTINE(void, put##_signal, T *dest, const T *source, size_t nelems,     \
                       uint64_t *sig_addr, uint64_t signal, int sig_op, int pe)         \
    STRATA_CTX_ROUTINE(void, put##_signal_nbi, T *dest, const T *source, size_t nelems, \
                       uint64_t *sig_addr, uint64_t signal, int sig_op, int pe)

#define STRATA_DECLARE_TYPED_PUT_SIGNAL(T, N, A) STRATA_DECLARE_PUT_SIGNAL(T, N##_put)
STRATA_RMA_TYPES(STRATA_DECLARE_TYPED_PUT_SIGNAL, )

#define STRATA_DECLARE_SIZED_PUT_SIGNAL(bits) STRATA_DECLARE_PUT_SIGNAL(void, _put##bits)
STRATA_RMA_SIZES(STRATA_DECLARE_SIZED_PUT_SIGNAL)

STRATA_DECLARE_PUT_SIGNAL(void, _putmem)

STRATA_CTX_ROUTINE(void, _signal_add, uint64_t *sig_addr, uint64_t signal, int pe)
STRATA_CTX_ROUTINE(void, _signal_set, uint64_t *sig_addr, uint64_t signal, int pe)
STRATA_ROUTINE(uint64_t, shmem_signal_fetch, (const uint64_t *sig_addr))
STRATA_ROUTINE(uint64_t, shmem_signal_wait_until,
               (uint64_t * sig_addr, int cmp, uint64_t cmp_value))

#endif
