/* Writes and reads sets of PEs, with runs and strides shortened. */
#include "hangs/pe_set.h"

#include <stdlib.h>
#include <string.h>

/* "0,2,...,8" is the first that saves anything. */
enum { SHORTEST_STRIDED_RUN = 5 };

int strata_pe_set_size(const bool *set, int pe_count)
{
    int size = 0;
    for (int pe = 0; pe < pe_count; pe++)
        size += set[pe];
    return size;
}

static int next_member(const bool *set, int pe_count, int from)
{
    while (from < pe_count && !set[from])
        from++;
    return from;
}

void strata_pe_set_print(FILE *out, const bool *set, int pe_count)
{
    const char *comma = "";
    for (int first = next_member(set, pe_count, 0); first < pe_count; comma = ",") {
        int stride = next_member(set, pe_count, first + 1) - first, last = first;
        while (last + stride < pe_count && next_member(set, pe_count, last + 1) == last + stride)
            last += stride;
        if (stride == 1 && last > first) {
            fprintf(out, "%s%d-%d", comma, first, last);
        } else if ((last - first) / stride + 1 >= SHORTEST_STRIDED_RUN) {
            fprintf(out, "%s%d,%d,...,%d", comma, first, first + stride, last);
        } else {
            fprintf(out, "%s%d", comma, first);
            last = first;
        }
        first = next_member(set, pe_count, last + 1);
    }
}

void strata_pe_set_parse(const char *text, bool *set, int pe_count)
{
    long last = -1, gap = 0;
    for (long step = 0;;) {
        char *end;
        long pe = strtol(text, &end, 10);
        if (end == text || pe <= last || pe >= pe_count) return;
        for (long between = last + step; step > 0 && between < pe; between += step)
            set[between] = true;
        set[pe] = true;
        gap = pe - last;
        last = pe;
        bool is_strided = strncmp(end, ",...,", strlen(",...,")) == 0;
        if (*end != ',' && *end != '-') return;
        step = is_strided ? gap : *end == '-';
        text = end + (is_strided ? strlen(",...,") : 1);
    }
}
