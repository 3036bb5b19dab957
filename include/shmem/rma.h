/* Puts and gets: shmem_[ctx_]TYPENAME_put, shmem_[ctx_]putBITS, shmem_[ctx_]putmem and their kin.
 */
#ifndef STRATA_SHMEM_RMA_H
#define STRATA_SHMEM_RMA_H

#include "types.h"

#define STRATA_DECLARE_CONTIGUOUS(T, name)                                          \
    STRATA_CTX_ROUTINE(void, name, T *dest, const T *source, size_t nelems, int pe) \
    STRATA_CTX_ROUTINE(void, name##_nbi, T *dest, const T *source, size_t nelems, int pe)

#define STRATA_DECLARE_STRIDED(T, elements, blocks)                                            \
    STRATA_CTX_ROUTINE(void, elements, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, \
                       size_t nelems, int pe)                                                  \
    STRATA_CTX_ROUTINE(void, blocks, T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst,   \
                       size_t bsize, size_t nblocks, int pe)

#define STRATA_DECLARE_TYPED_RMA(T, N, A)                     \
    STRATA_CTX_ROUTINE(void, N##_p, T *dest, T value, int pe) \
    STRATA_CTX_ROUTINE(T, N##_g, const T *source, int pe)     \
    STRATA_DECLARE_CONTIGUOUS(T, N##_put)                     \
    STRATA_DECLARE_CONTIGUOUS(T, N##_get)                     \
    STRATA_DECLARE_STRIDED(T, N##_iput, N##_ibput)            \
    STRATA_DECLARE_STRIDED(T, N##_iget, N##_ibget)
STRATA_RMA_TYPES(STRATA_DECLARE_TYPED_RMA, )

#define STRATA_DECLARE_SIZED_RMA(bits)                      \
    STRATA_DECLARE_CONTIGUOUS(void, _put##bits)             \
    STRATA_DECLARE_CONTIGUOUS(void, _get##bits)             \
    STRATA_DECLARE_STRIDED(void, _iput##bits, _ibput##bits) \
    STRATA_DECLARE_STRIDED(void, _iget##bits, _ibget##bits)
STRATA_RMA_SIZES(STRATA_DECLARE_SIZED_RMA)

STRATA_DECLARE_CONTIGUOUS(void, _putmem)
STRATA_DECLARE_CONTIGUOUS(void, _getmem)

#endif
