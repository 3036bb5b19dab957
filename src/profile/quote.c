/* Neither form depends on the program's locale. */
#include "profile/quote.h"

#include "base/utf8.h"
#include "base/util.h"

#include <string.h>

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

void strata_quote_json(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t character;
        size_t length = strata_utf8_decode(at, &character);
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
        size_t length = strata_utf8_decode(at, &character);
        if (length == 0 || is_control(character))
            fprintf(out, "\\x%02x", *at++);
        else
            at += fwrite(at, length, 1, out) ? length : 1;
    }
}
