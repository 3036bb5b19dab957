/* Reads UTF-8 whatever the program's locale, which mbrtowc would follow. */
#ifndef STRATA_BASE_UTF8_H
#define STRATA_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

/* The length of the character that starts here, or 0 if none does. It stops at a terminator. */
size_t strata_utf8_decode(const unsigned char *text, uint32_t *character);

#endif
