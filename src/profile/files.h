/* The profile's two files: choosing and checking their names, and replacing them safely. */
#ifndef STRATA_PROFILE_FILES_H
#define STRATA_PROFILE_FILES_H

#include "base/message.h"
#include "base/text.h"

#include <limits.h>

enum strata_form { STRATA_PAGE, STRATA_JSON, STRATA_FORMS };

/* Absolute, so that the program may change its folder. */
struct strata_profile_paths {
    char of[STRATA_FORMS][PATH_MAX];
};

/* Whether SHMEM_PROFILE's value asks for a profile. */
bool strata_profile_is_wanted(struct strata_text setting);

/* False unless both files could be written now. Changes nothing. */
bool strata_profile_choose_paths(struct strata_text setting, struct strata_profile_paths *paths,
                                 struct strata_reason *why);

/* Earlier files stay as they are until both new ones are whole. */
bool strata_profile_write(const struct strata_profile_paths *paths, struct strata_text json,
                          struct strata_reason *why);

#endif
