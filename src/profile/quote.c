/* Decodes UTF-8 by hand, since mbrtowc would follow the program's locale. */
#include "profile/quote.h"

#include "base/util.h"

#include <string.h>

/* The length of the character that starts here, or 0 if none does. */
static size_t decode(const unsigned char *text, uint32_t *character)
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

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

void strata_quote_json(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t character;
        size_t length = decode(at, &character);
        if (length == 0)
            fprintf(out, "\\\\x%02x", *at);
        else if (is_control(character) || strchr("<>&", *at))
            fprintf(out, "\\u%04x", (unsigned)character);
        else if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else
            fwrite(at, 1, length, out);
        at += strata_max(length, 1);
    }
    fputc('"', out);
}

void strata_quote_for_terminal(FILE *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t character;
        size_t length = decode(at, &character);
        if (length == 0 || is_control(character))
            fprintf(out, "\\x%02x", *at++);
        else
            at += fwrite(at, length, 1, out) ? length : 1;
    }
}
