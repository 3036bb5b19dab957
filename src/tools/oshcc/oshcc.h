/* The parts of the compiler wrapper. */
#ifndef STRATA_TOOLS_OSHCC_H
#define STRATA_TOOLS_OSHCC_H

#include <stdbool.h>

/* What a compiler would do with a list of arguments. */
struct strata_intent {
    bool has_input;
    bool links;
    bool links_statically;
};

struct strata_intent strata_intent_of(char *const *arguments);

/* Where the folder that configure knew as `configured`, and that holds `file`, is now. */
char *strata_installed_folder(const char *configured, const char *file);

#endif
