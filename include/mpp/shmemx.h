/* The SGI location of <shmemx.h>. */
#include "../shmemx.h"
