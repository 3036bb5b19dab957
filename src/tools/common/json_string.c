/* Names, settings and paths may hold any bytes, and JSON may not. */
#include "tools/common/json_string.h"

#include "base/utf8.h"

#include <stdio.h>

enum { REPLACEMENT_CHARACTER = 0xfffd };

void strata_print_json_string(const char *string)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)string; *at;) {
        uint32_t character;
        size_t length = strata_utf8_decode(at, &character);
        if (length == 0 || character < ' ' || character == '"' || character == '\\')
            printf("\\u%04x", length == 0 ? REPLACEMENT_CHARACTER : (unsigned)character);
        else
            fwrite(at, 1, length, stdout);
        at += length ? length : 1;
    }
    putchar('"');
}
