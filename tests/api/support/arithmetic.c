/* Choosing operands for reductions, and combining them one at a time. */
#include "arithmetic.h"

#include <complex.h>
#include <float.h>
#include <limits.h>
#include <string.h>

typedef long double complex number;

static bool is_integer(const struct type *type)
{
    return type->category == SIGNED_INTEGER || type->category == UNSIGNED_INTEGER;
}

static number load_number(const struct type *type, const void *element)
{
    if (type == &type_float) return *(const float *)element;
    if (type == &type_double) return *(const double *)element;
    if (type == &type_complexf) return *(const float complex *)element;
    if (type == &type_complexd) return *(const double complex *)element;
    return *(const long double *)element;
}

static void store_number(const struct type *type, void *element, number value)
{
    if (type == &type_float) *(float *)element = (float)creall(value);
    if (type == &type_double) *(double *)element = (double)creall(value);
    if (type == &type_longdouble) *(long double *)element = creall(value);
    if (type == &type_complexf) *(float complex *)element = (float complex)value;
    if (type == &type_complexd) *(double complex *)element = (double complex)value;
}

/* Whole numbers below 2 to this power are exact in the type, and fit an int64_t. */
static int exact_bits(const struct type *type)
{
    if (type == &type_float || type == &type_complexf) return FLT_MANT_DIG;
    if (type == &type_double || type == &type_complexd) return DBL_MANT_DIG;
    if (type == &type_longdouble) return LDBL_MANT_DIG < 63 ? LDBL_MANT_DIG : 63;
    return (int)type->size * CHAR_BIT - 1;
}

/* Odd, so never zero: the sign of a zero could depend on the order of the operations. */
static int64_t odd_below(int bits, uint64_t random)
{
    if (bits < 1) return 0;
    int64_t magnitude = (int64_t)(random >> (64 - bits)) | 1;
    return random & 1 ? -magnitude : magnitude;
}

static int bits_to_count(int members)
{
    int bits = 0;
    while (1 << bits < members)
        bits++;
    return bits;
}

/* The members take turns at having the operand that decides an element. */
static int rank_in_element(const struct reduction *reduction, int member, size_t index)
{
    return (int)((reduction->seed % 1000 + index + (size_t)member) % (size_t)reduction->members);
}

static uint64_t bitwise_operand(const struct reduction *reduction, int rank, uint64_t random)
{
    /* Random bits from everyone would give all zeros or all ones in a large team. */
    if (rank > 1 && reduction->operation == AND) return UINT64_MAX;
    if (rank > 1 && reduction->operation == OR) return 0;
    return reduction->operation == PRODUCT ? random | 1 : random;
}

static void make_operand(const struct reduction *reduction, int member, size_t index, void *element)
{
    const struct type *type = reduction->type;
    uint64_t random = mix(mix(reduction->seed, (uint64_t)member), index);
    int rank = rank_in_element(reduction, member, index);
    bool can_overflow = reduction->operation == SUM || reduction->operation == PRODUCT;
    if (type->category == UNSIGNED_INTEGER || (is_integer(type) && !can_overflow)) {
        store_bits(type, element, bitwise_operand(reduction, rank, random));
        return;
    }

    int bits = exact_bits(type);
    if (reduction->operation == SUM) bits -= bits_to_count(reduction->members);
    if (reduction->operation == PRODUCT) bits = rank == 0 ? bits - 2 : rank == 1 ? 2 : 1;
    int64_t real = odd_below(bits, random);
    number value = (long double)real;
    if (type->category == COMPLEX) {
        if (reduction->operation == SUM || rank == 0)
            value += (long double)odd_below(bits, mix(random, 0)) * I;
        else if (random & 2)
            value *= I;
    }
    if (is_integer(type))
        store_bits(type, element, (uint64_t)real);
    else
        store_number(type, element, value);
}

static void combine_integers(const struct reduction *reduction, void *result, const void *operand)
{
    const struct type *type = reduction->type;
    uint64_t a = load_bits(type, result), b = load_bits(type, operand);
    enum operation operation = reduction->operation;
    if (operation == AND) a &= b;
    if (operation == OR) a |= b;
    if (operation == XOR) a ^= b;
    if (operation == SUM) a += b;
    if (operation == PRODUCT) a *= b;
    if (operation == MAX && compare_integers(type, operand, result) > 0) a = b;
    if (operation == MIN && compare_integers(type, operand, result) < 0) a = b;
    store_bits(type, result, a);
}

static void combine_numbers(const struct reduction *reduction, void *result, const void *operand)
{
    number a = load_number(reduction->type, result), b = load_number(reduction->type, operand);
    enum operation operation = reduction->operation;
    if (operation == SUM) a += b;
    if (operation == PRODUCT) a *= b;
    if (operation == MAX && creall(b) > creall(a)) a = b;
    if (operation == MIN && creall(b) < creall(a)) a = b;
    store_number(reduction->type, result, a);
}

void fill_operands(const struct reduction *reduction, int member, void *elements)
{
    for (size_t i = 0; i < reduction->count && i < VALUE_PERIOD; i++)
        make_operand(reduction, member, i, (char *)elements + i * reduction->type->size);
    repeat_values(reduction->type, elements, reduction->count);
}

void fill_results(const struct reduction *reduction, int contributors, void *elements)
{
    if (contributors == 0) {
        memset(elements, 0, reduction->count * reduction->type->size);
        return;
    }
    for (size_t i = 0; i < reduction->count && i < VALUE_PERIOD; i++) {
        void *result = (char *)elements + i * reduction->type->size;
        make_operand(reduction, 0, i, result);
        for (int member = 1; member < contributors; member++) {
            _Alignas(LARGEST_ELEMENT) unsigned char operand[LARGEST_ELEMENT] = {0};
            make_operand(reduction, member, i, operand);
            if (is_integer(reduction->type))
                combine_integers(reduction, result, operand);
            else
                combine_numbers(reduction, result, operand);
        }
    }
    repeat_values(reduction->type, elements, reduction->count);
}
