/* Entry points for atomics and signal updates. Values travel as bits, whatever their type. */
#include "api/define.h"
#include "core/operations.h"

/* clang-format off */
#define BITS(T, value) strata_word_from(&(T){value}, sizeof(T))
#define ATOMIC(T, op, operand, expected) \
    ((struct strata_atomic){op, sizeof(T), BITS(T, operand), BITS(T, expected)})

#define UPDATE(atomic) strata_update(ROUTINE, ctx, dest, atomic, pe);
#define FETCH(T, word, atomic) \
    uint64_t bits = strata_fetch(ROUTINE, ctx, word, atomic, pe); \
    T old; \
    memcpy(&old, &bits, sizeof old); \
    return old;

#define DEFINE_FETCHING(T, name, parameters, word, atomic) \
    CTX_API(T, name, parameters, FETCH(T, word, atomic)) \
    CTX_API(void, name##_nbi, (T *fetch, SPREAD parameters), \
        strata_fetch_later(ROUTINE, ctx, fetch, word, atomic, pe);)

#define DEFINE_EXTENDED(T, N, A) \
    DEFINE_FETCHING(T, N##_atomic_fetch, (const T *source, int pe), source, ATOMIC(T, STRATA_FETCH, 0, 0)) \
    DEFINE_FETCHING(T, N##_atomic_swap, (T *dest, T value, int pe), dest, ATOMIC(T, STRATA_SWAP, value, 0)) \
    CTX_API(void, N##_atomic_set, (T *dest, T value, int pe), UPDATE(ATOMIC(T, STRATA_SWAP, value, 0)))
STRATA_EXTENDED_AMO_TYPES(DEFINE_EXTENDED, )

#define DEFINE_UPDATE(T, N, name, op) \
    DEFINE_FETCHING(T, N##_atomic_fetch##name, (T *dest, T value, int pe), dest, ATOMIC(T, op, value, 0)) \
    CTX_API(void, N##_atomic##name, (T *dest, T value, int pe), UPDATE(ATOMIC(T, op, value, 0)))

#define DEFINE_STANDARD(T, N, A) \
    DEFINE_FETCHING(T, N##_atomic_compare_swap, (T *dest, T cond, T value, int pe), dest, \
                    ATOMIC(T, STRATA_COMPARE_SWAP, value, cond)) \
    DEFINE_FETCHING(T, N##_atomic_fetch_inc, (T *dest, int pe), dest, ATOMIC(T, STRATA_ADD, 1, 0)) \
    CTX_API(void, N##_atomic_inc, (T *dest, int pe), UPDATE(ATOMIC(T, STRATA_ADD, 1, 0))) \
    DEFINE_UPDATE(T, N, _add, STRATA_ADD)
STRATA_AMO_TYPES(DEFINE_STANDARD, )

#define DEFINE_BITWISE(T, N, A) \
    DEFINE_UPDATE(T, N, _and, STRATA_AND) \
    DEFINE_UPDATE(T, N, _or, STRATA_OR) \
    DEFINE_UPDATE(T, N, _xor, STRATA_XOR)
STRATA_BITWISE_AMO_TYPES(DEFINE_BITWISE, )

CTX_API(void, _signal_add, (uint64_t *dest, uint64_t signal, int pe), UPDATE(ATOMIC(uint64_t, STRATA_ADD, signal, 0)))
CTX_API(void, _signal_set, (uint64_t *dest, uint64_t signal, int pe), UPDATE(ATOMIC(uint64_t, STRATA_SWAP, signal, 0)))

#define OLD_API(result, suffix, parameters, body) \
    API(result, shmem##suffix, parameters) \
    { \
        shmem_ctx_t ctx = SHMEM_CTX_DEFAULT; \
        body \
    }

#define DEFINE_OLD_EXTENDED(T, N, A) \
    OLD_API(T, N##_fetch, (const T *source, int pe), FETCH(T, source, ATOMIC(T, STRATA_FETCH, 0, 0))) \
    OLD_API(T, N##_swap, (T *dest, T value, int pe), FETCH(T, dest, ATOMIC(T, STRATA_SWAP, value, 0))) \
    OLD_API(void, N##_set, (T *dest, T value, int pe), UPDATE(ATOMIC(T, STRATA_SWAP, value, 0)))
STRATA_OLD_EXTENDED_AMO_TYPES(DEFINE_OLD_EXTENDED, )

#define DEFINE_OLD(T, N, A) \
    OLD_API(T, N##_cswap, (T *dest, T cond, T value, int pe), \
            FETCH(T, dest, ATOMIC(T, STRATA_COMPARE_SWAP, value, cond))) \
    OLD_API(T, N##_finc, (T *dest, int pe), FETCH(T, dest, ATOMIC(T, STRATA_ADD, 1, 0))) \
    OLD_API(void, N##_inc, (T *dest, int pe), UPDATE(ATOMIC(T, STRATA_ADD, 1, 0))) \
    OLD_API(T, N##_fadd, (T *dest, T value, int pe), FETCH(T, dest, ATOMIC(T, STRATA_ADD, value, 0))) \
    OLD_API(void, N##_add, (T *dest, T value, int pe), UPDATE(ATOMIC(T, STRATA_ADD, value, 0)))
STRATA_SIGNED_WORDS(DEFINE_OLD, )
/* clang-format on */
