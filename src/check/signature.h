/* What every member of a collective must have in common. */
#ifndef STRATA_CHECK_SIGNATURE_H
#define STRATA_CHECK_SIGNATURE_H

#include "check/words.h"

enum { STRATA_SIGNATURE_TERMS = 7 };

/* Term 0 is the routine, and the rest are arguments. This member has no opinion on a term with no
 * name, such as the source of no elements. */
struct strata_signature {
    struct strata_term {
        const char *name;
        uint64_t value; /* equal on members that agree */
        enum {
            STRATA_TERM_SIZE,
            STRATA_TERM_NUMBER,
            STRATA_TERM_ADDRESS,
            STRATA_TERM_SPACE,
            STRATA_TERM_TEXT
        } form;
        const void *subject; /* of the last three forms */
    } terms[STRATA_SIGNATURE_TERMS];
    int count;
};

void strata_signature_of(const struct strata_call *call, struct strata_signature *signature);
struct strata_phrase strata_phrase_term(const struct strata_term *term);

#endif
