/* Lets Open MPI 5 start after shmem_init. Where PMIx is already initialised, its ompi_rte_init
 * skips PMIx_Init, and so never learns which process it is. This definition comes before libpmix's
 * own, and answers "no" to that one caller; PMIx counts its initialisations, so a second is
 * harmless. */
#include "api/define.h"

#include <dlfcn.h>
#include <string.h>

STRATA_EXPORT int PMIx_Initialized(void);

int PMIx_Initialized(void)
{
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) && caller.dli_sname &&
        strcmp(caller.dli_sname, "ompi_rte_init") == 0)
        return 0;
    int (*real)(void) = (int (*)(void))dlsym(RTLD_NEXT, "PMIx_Initialized");
    return real ? real() : 0;
}
