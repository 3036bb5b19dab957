/* Making and reading values of any element type. */
#include "values.h"

#include <float.h>
#include <limits.h>
#include <string.h>

/* clang-format off */
#define CATEGORY_OF(T) _Generic((T)0, \
    char: CHAR_MIN < 0 ? SIGNED_INTEGER : UNSIGNED_INTEGER, \
    signed char: SIGNED_INTEGER, short: SIGNED_INTEGER, int: SIGNED_INTEGER, \
    long: SIGNED_INTEGER, long long: SIGNED_INTEGER, \
    float: REAL, double: REAL, long double: REAL, \
    strata_complexf: COMPLEX, strata_complexd: COMPLEX, \
    default: UNSIGNED_INTEGER)
/* clang-format on */

#define DEFINE_TYPE(T, N, A) const struct type type##N = {sizeof(T), CATEGORY_OF(T)};
STRATA_ARITHMETIC_TYPES(DEFINE_TYPE, )

#define DEFINE_SIZED_TYPE(bits) const struct type type_bits##bits = {(bits) / 8, OPAQUE};
STRATA_RMA_SIZES(DEFINE_SIZED_TYPE)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low bytes must come first");

uint64_t top_bit(const struct type *type)
{
    return (uint64_t)1 << (type->size * CHAR_BIT - 1);
}

uint64_t load_bits(const struct type *type, const void *element)
{
    uint64_t bits = 0;
    memcpy(&bits, element, type->size);
    return type->category == SIGNED_INTEGER ? (bits ^ top_bit(type)) - top_bit(type) : bits;
}

void store_bits(const struct type *type, void *element, uint64_t bits)
{
    memcpy(element, &bits, type->size);
}

int compare_integers(const struct type *type, const void *a, const void *b)
{
    uint64_t left = load_bits(type, a), right = load_bits(type, b);
    if (left == right) return 0;
    bool less = type->category == SIGNED_INTEGER ? (int64_t)left < (int64_t)right : left < right;
    return less ? -1 : 1;
}

void fill_values(const struct type *type, void *elements, size_t count, uint64_t seed)
{
    for (size_t i = 0; i < count && i < VALUE_PERIOD; i++) {
        void *element = (char *)elements + i * type->size;
        uint64_t bits[2] = {mix(seed, i), mix(~seed, i)};
        memcpy(element, bits, type->size);
        /* Not every bit pattern is a long double. */
        if (type == &type_longdouble) *(long double *)element = (long double)(int64_t)bits[0] / 7;
    }
    repeat_values(type, elements, count);
}

void repeat_values(const struct type *type, void *elements, size_t count)
{
    size_t total = count * type->size;
    for (size_t done = VALUE_PERIOD * type->size; done < total; done *= 2)
        memcpy((char *)elements + done, elements, done < total - done ? done : total - done);
}

bool is_padding(const struct type *type, size_t offset)
{
    enum { X87_DIGITS = 64, X87_BYTES = 10 };
    return type == &type_longdouble && LDBL_MANT_DIG == X87_DIGITS &&
           offset % sizeof(long double) >= X87_BYTES;
}
