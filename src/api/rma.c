/* Entry points for puts and gets, with and without a signal. */
#include "api/define.h"
#include "core/operations.h"

/* clang-format off */
#define DEFINE_CONTIGUOUS(T, width, name, verb) \
    CTX_API(void, name, (T *dest, const T *source, size_t nelems, int pe), \
        strata_##verb(ROUTINE, ctx, dest, source, strata_product(nelems, width), pe, STRATA_ON_RETURN);) \
    CTX_API(void, name##_nbi, (T *dest, const T *source, size_t nelems, int pe), \
        strata_##verb(ROUTINE, ctx, dest, source, strata_product(nelems, width), pe, STRATA_BY_QUIET);)

#define DEFINE_SIGNALLING(T, width, name, completion) \
    CTX_API(void, name, \
        (T *dest, const T *source, size_t nelems, uint64_t *sig_addr, uint64_t signal, int sig_op, int pe), \
        strata_put_signal(STRATA_ORIGIN(ROUTINE), ctx, dest, source, \
                          strata_product(nelems, width), sig_addr, signal, sig_op, pe, completion);)

#define DEFINE_TRANSFERS(T, width, put_name, get_name) \
    DEFINE_CONTIGUOUS(T, width, put_name, put) \
    DEFINE_CONTIGUOUS(T, width, get_name, get) \
    DEFINE_SIGNALLING(T, width, put_name##_signal, STRATA_ON_RETURN) \
    DEFINE_SIGNALLING(T, width, put_name##_signal_nbi, STRATA_BY_QUIET)

#define DEFINE_STRIDED(T, width, elements, blocks, verb) \
    CTX_API(void, elements, (T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t nelems, int pe), \
        STRATA_NOTE(ROUTINE); \
        strata_##verb##_strided(ctx, dest, source, \
                                (struct strata_strides){dst, sst, 1, nelems, width}, pe);) \
    CTX_API(void, blocks, \
        (T *dest, const T *source, ptrdiff_t dst, ptrdiff_t sst, size_t bsize, size_t nblocks, int pe), \
        STRATA_NOTE(ROUTINE); \
        strata_##verb##_strided(ctx, dest, source, \
                                (struct strata_strides){dst, sst, bsize, nblocks, width}, pe);)

#define DEFINE_TYPED(T, N, A) \
    CTX_API(void, N##_p, (T *dest, T value, int pe), \
        strata_put_scalar(ROUTINE, ctx, dest, &value, sizeof(T), pe);) \
    CTX_API(T, N##_g, (const T *source, int pe), \
        T value; \
        strata_get_scalar(ROUTINE, ctx, &value, source, sizeof(T), pe); \
        return value;) \
    DEFINE_TRANSFERS(T, sizeof(T), N##_put, N##_get) \
    DEFINE_STRIDED(T, sizeof(T), N##_iput, N##_ibput, put) \
    DEFINE_STRIDED(T, sizeof(T), N##_iget, N##_ibget, get)
STRATA_RMA_TYPES(DEFINE_TYPED, )

#define DEFINE_SIZED(bits) \
    DEFINE_TRANSFERS(void, (bits) / 8, _put##bits, _get##bits) \
    DEFINE_STRIDED(void, (bits) / 8, _iput##bits, _ibput##bits, put) \
    DEFINE_STRIDED(void, (bits) / 8, _iget##bits, _ibget##bits, get)
STRATA_RMA_SIZES(DEFINE_SIZED)

DEFINE_TRANSFERS(void, 1, _putmem, _getmem)
/* clang-format on */
