/* Overlong forms, surrogates and numbers past the last plane are not characters. */
#include "base/utf8.h"

#include <stdbool.h>

size_t strata_utf8_decode(const unsigned char *text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *character = text[0];
    if (text[0] < 0x80) return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8) return 0;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    *character &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        *character = *character << 6 | (text[i] & 0x3f);
    }
    bool is_surrogate = *character >= 0xd800 && *character <= 0xdfff;
    return *character >= least[length] && *character <= 0x10ffff && !is_surrogate ? length : 0;
}
