/* The lists of puts and gets, and of puts with a signal. Part of adaptors.h.
 * T is the pointers' type, N its part of the routine's name, and E names the element type. */

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TRANSFER(T, N, E, suffix, operation, traits, ...) \
    ROUTINE(N##suffix, E, operation, traits, \
            CALL_ON_CONTEXT(N, suffix, DEST(T), SOURCE(T), __VA_ARGS__, c->pe))

#define CONTIGUOUS_TRANSFERS(T, N, E, unit) \
    TRANSFER(T, N, E, _put##unit, PUT, 0, c->count) \
    TRANSFER(T, N, E, _get##unit, GET, 0, c->count) \
    TRANSFER(T, N, E, _put##unit##_nbi, PUT, NONBLOCKING, c->count) \
    TRANSFER(T, N, E, _get##unit##_nbi, GET, NONBLOCKING, c->count)

#define STRIDES c->dest_stride, c->source_stride
#define STRIDED_TRANSFERS(T, N, E, unit) \
    TRANSFER(T, N, E, _iput##unit, PUT_STRIDED, 0, STRIDES, c->count) \
    TRANSFER(T, N, E, _iget##unit, GET_STRIDED, 0, STRIDES, c->count) \
    TRANSFER(T, N, E, _ibput##unit, PUT_BLOCKS, 0, STRIDES, c->block, c->count) \
    TRANSFER(T, N, E, _ibget##unit, GET_BLOCKS, 0, STRIDES, c->block, c->count)

#define TYPED_TRANSFERS(T, N) \
    ROUTINE(N##_p, N, PUT_ONE, 0, CALL_ON_CONTEXT(N, _p, DEST(T), *SOURCE(T), c->pe)) \
    ROUTINE(N##_g, N, GET_ONE, 0, *DEST(T) = CALL_ON_CONTEXT(N, _g, SOURCE(T), c->pe)) \
    CONTIGUOUS_TRANSFERS(T, N, N, ) STRIDED_TRANSFERS(T, N, N, )
#define SIZED_TRANSFERS(bits) \
    CONTIGUOUS_TRANSFERS(void, , _bits##bits, bits) STRIDED_TRANSFERS(void, , _bits##bits, bits)

#define TRANSFERS \
    FOR_TYPES(STRATA_RMA_TYPES, TYPED_TRANSFERS) \
    IF_TYPED(STRATA_RMA_SIZES(SIZED_TRANSFERS) CONTIGUOUS_TRANSFERS(void, , _bits8, mem))

#define SIGNALLED c->count, c->signal_word, c->signal, c->signal_operation
#define SIGNALLING_PUTS(T, N, E, unit) \
    TRANSFER(T, N, E, _put##unit##_signal, PUT_SIGNAL, 0, SIGNALLED) \
    TRANSFER(T, N, E, _put##unit##_signal_nbi, PUT_SIGNAL, NONBLOCKING, SIGNALLED)
#define TYPED_SIGNALS(T, N) SIGNALLING_PUTS(T, N, N, )
#define SIZED_SIGNALS(bits) SIGNALLING_PUTS(void, , _bits##bits, bits)
#define BARE_SIGNAL(suffix, operation) \
    ROUTINE(suffix, _uint64, operation, 0, CALL_ON_CONTEXT(, suffix, c->signal_word, c->signal, c->pe))

#define SIGNALS \
    FOR_TYPES(STRATA_RMA_TYPES, TYPED_SIGNALS) \
    BARE_SIGNAL(_signal_set, SET) BARE_SIGNAL(_signal_add, SUM) \
    IF_TYPED(STRATA_RMA_SIZES(SIZED_SIGNALS) SIGNALLING_PUTS(void, , _bits8, mem))
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
