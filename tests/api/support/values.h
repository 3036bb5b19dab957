/* Descriptions of the element types, so that one untyped checker serves them all. */
#ifndef TEST_VALUES_H
#define TEST_VALUES_H

#include "check.h"

enum category { SIGNED_INTEGER, UNSIGNED_INTEGER, REAL, COMPLEX, OPAQUE };

struct type {
    size_t size;
    enum category category;
};

#define DECLARE_TYPE(T, N, A) extern const struct type type##N;
STRATA_ARITHMETIC_TYPES(DECLARE_TYPE, )

/* The elements of the routines that count in bits or bytes. */
extern const struct type type_bits8, type_bits16, type_bits32, type_bits64, type_bits128;

enum {
    LARGEST_ELEMENT = 16,
    /* Long arrays repeat, to keep the models cheap. No block or chunk size divides this prime. */
    VALUE_PERIOD = 251
};

/* For types of up to 8 bytes. Loading extends the sign of a signed type; storing truncates. */
uint64_t load_bits(const struct type *type, const void *element);
void store_bits(const struct type *type, void *element, uint64_t bits);
uint64_t top_bit(const struct type *type);

/* Negative, zero or positive, as two integers of the type compare. */
int compare_integers(const struct type *type, const void *a, const void *b);

/* Values that use the whole width of the type, and follow from the seed alone. */
void fill_values(const struct type *type, void *elements, size_t count, uint64_t seed);

/* Extends the first VALUE_PERIOD elements to all `count`. */
void repeat_values(const struct type *type, void *elements, size_t count);

/* Whether a byte at this offset of an array is padding, which assignment need not copy. */
bool is_padding(const struct type *type, size_t offset);

#endif
