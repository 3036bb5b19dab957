/* The SGI location of <pshmem.h>. */
#include "../pshmem.h"
