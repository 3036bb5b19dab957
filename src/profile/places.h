/* Places in the program, in a form that means the same in every PE wherever its files are loaded.
 */
#ifndef STRATA_PROFILE_PLACES_H
#define STRATA_PROFILE_PLACES_H

#include "base/source.h"
#include "base/variables.h"

/* A hash of an object's file name, and an address in that object. 0 is no place. */
typedef uint64_t strata_code_place;

strata_code_place strata_place_of_call(const void *return_address);
strata_code_place strata_place_of_data(const void *address);

/* A call and the calls that led to it, so that the users of a wrapper are told apart. */
enum { STRATA_STACK_DEPTH = 3 };
struct strata_stack {
    strata_code_place frames[STRATA_STACK_DEPTH];
};

/* `caller` is a return address in this thread's stack. */
struct strata_stack strata_stack_from(const void *caller);

/* As strata_variable_at, with this process's addresses. Outside the executable's memory, `found`
 * has no size. */
bool strata_variable_holding(const void *address, struct strata_variable *found);

/* No place has an empty name. */
struct strata_source strata_name_call(strata_code_place place);
struct strata_variable strata_name_variable(strata_code_place place);

/* Inlined calls count as frames here. */
struct strata_stack_names {
    struct strata_source frames[STRATA_STACK_DEPTH];
};
struct strata_stack_names strata_name_stack(const struct strata_stack *stack);

#endif
