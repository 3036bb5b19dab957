/* Text helpers. None depends on the program's locale. */
#include "base/text.h"

#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

static char peek(struct strata_text text, size_t index)
{
    if (index >= text.length) return '\0';
    return lower(text.start[index]);
}

static struct strata_text skip(struct strata_text text, size_t count)
{
    count = strata_min(count, text.length);
    return (struct strata_text){text.start + count, text.length - count};
}

struct strata_text strata_text_of(const char *string)
{
    return (struct strata_text){string, strlen(string)};
}

struct strata_text strata_text_trim(struct strata_text text)
{
    while (text.length > 0) {
        char first = text.start[0], last = text.start[text.length - 1];
        if (is_one_of(first, " \t\r\n"))
            text = skip(text, 1);
        else if (is_one_of(last, " \t\r\n"))
            text.length--;
        else if (text.length >= 2 && first == last && is_one_of(first, "\"'"))
            text = (struct strata_text){text.start + 1, text.length - 2};
        else
            break;
    }
    return text;
}

struct strata_text strata_text_take(struct strata_text *rest, const char *separators)
{
    struct strata_text piece = {rest->start, 0};
    while (piece.length < rest->length && !is_one_of(rest->start[piece.length], separators))
        piece.length++;
    *rest = skip(*rest, piece.length + 1);
    return piece;
}

static size_t common_prefix(struct strata_text a, struct strata_text b)
{
    size_t length = 0;
    while (length < a.length && peek(a, length) == peek(b, length))
        length++;
    return length;
}

bool strata_text_equal(struct strata_text a, struct strata_text b)
{
    return a.length == b.length && common_prefix(a, b) == a.length;
}

bool strata_text_is(struct strata_text text, const char *word)
{
    return strata_text_equal(text, strata_text_of(word));
}

bool strata_text_means_off(struct strata_text text)
{
    return strata_text_is(text, "0") || strata_text_is(text, "no") || strata_text_is(text, "off") ||
           strata_text_is(text, "false");
}

bool strata_text_is_near(struct strata_text text, const char *word)
{
    size_t agreed = common_prefix(text, strata_text_of(word));
    struct strata_text a = skip(text, agreed), b = strata_text_of(word + agreed);
    bool swapped = peek(a, 0) == peek(b, 1) && peek(a, 1) == peek(b, 0);
    return strata_text_equal(skip(a, 1), b) || strata_text_equal(a, skip(b, 1)) ||
           strata_text_equal(skip(a, 1), skip(b, 1)) ||
           (swapped && strata_text_equal(skip(a, 2), skip(b, 2)));
}

bool strata_text_to_int(struct strata_text text, int limit, int *value)
{
    long long number = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!is_digit(text.start[i])) return false;
        number = number * 10 + (text.start[i] - '0');
        if (number > limit) return false;
    }
    *value = (int)number;
    return text.length > 0;
}

/* digits * 10^exponent, held exactly: "3.1M" must round up from the true product. */
struct decimal {
    wide digits;
    int exponent;
};

static bool take_mantissa(struct strata_text *text, struct decimal *number)
{
    const wide precision = (wide)1 << 80;
    bool seen_digit = false, seen_point = false, inexact = false;
    for (;; *text = skip(*text, 1)) {
        char c = peek(*text, 0);
        if (c == '.' && !seen_point) {
            seen_point = true;
            continue;
        }
        if (!is_digit(c)) break;
        seen_digit = true;
        if (number->digits < precision) {
            number->digits = number->digits * 10 + (wide)(c - '0');
            number->exponent -= seen_point;
        } else {
            number->exponent += !seen_point;
            inexact |= c != '0';
        }
    }
    number->digits += inexact;
    return seen_digit;
}

static bool take_exponent(struct strata_text *text, struct decimal *number)
{
    if (peek(*text, 0) != 'e') return true;
    bool negative = peek(*text, 1) == '-';
    *text = skip(*text, is_one_of(peek(*text, 1), "+-") ? 2 : 1);
    struct strata_text digits = {text->start, 0};
    while (is_digit(peek(*text, digits.length)))
        digits.length++;
    *text = skip(*text, digits.length);
    int exponent;
    if (!strata_text_to_int(digits, 99, &exponent)) return false;
    number->exponent += negative ? -exponent : exponent;
    return true;
}

bool strata_text_to_size(struct strata_text text, size_t *size, struct strata_text *rest)
{
    static const char units[] = "bkmgt";
    struct decimal number = {0};
    if (peek(text, 0) == '+') text = skip(text, 1);
    if (!take_mantissa(&text, &number) || !take_exponent(&text, &number)) return false;
    while (is_one_of(peek(text, 0), " \t"))
        text = skip(text, 1);
    if (text.length > 0) {
        if (!is_one_of(peek(text, 0), units)) return false;
        number.digits <<= 10 * (strchr(units, peek(text, 0)) - units);
    }
    while (peek(text, 0) >= 'a' && peek(text, 0) <= 'z')
        text = skip(text, 1);
    for (; number.exponent < 0; number.exponent++)
        number.digits = (number.digits + 9) / 10;
    for (; number.exponent > 0 && number.digits <= SIZE_MAX; number.exponent--)
        number.digits *= 10;
    *size = (size_t)number.digits;
    *rest = text;
    return number.digits <= SIZE_MAX;
}

struct strata_size_text strata_size_text(size_t size)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    while (unit + 1 < STRATA_COUNT(units) && size >> (10 * (unit + 1)) != 0)
        unit++;
    size_t tenths = (size_t)(((wide)size * 10) >> (10 * unit));
    struct strata_size_text result;
    if (tenths % 10 == 0)
        snprintf(result.text, sizeof result.text, "%d %s", (int)(tenths / 10), units[unit]);
    else
        snprintf(result.text, sizeof result.text, "%d.%d %s", (int)(tenths / 10),
                 (int)(tenths % 10), units[unit]);
    return result;
}
