/* Loads libfabric. Linking with it would run its constructors, and those of the libraries behind
 * its providers, before we could tame them or tell that they are not needed. */
#include "transports/ofi/library.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct strata_ofi_library strata_ofi_library;

/* Read once, as libfabric starts. They are in the environment for no longer than that, and the
 * user's own values win. */
static const struct {
    const char *name;
    const char *value;
} start_up_settings[] = {
    /* Otherwise the PSM libraries take over SIGSEGV, SIGINT, SIGTERM and more, even on a machine
     * with no such card, and answer them with a file of backtraces and exit(1). */
    {"IPATH_NO_BACKTRACE", "1"},
    {"HFI_NO_BACKTRACE", "1"},
    /* The default over verbs. Over TCP it is 4,096 buffers, or 64 MiB for each endpoint. */
    {"FI_OFI_RXM_MSG_RX_SIZE", "128"},
};

bool strata_ofi_refuse(struct strata_reason *why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why->text, sizeof(why->text), format, arguments);
    va_end(arguments);
    return false;
}

const char *strata_ofi_error(ssize_t code)
{
    return strata_ofi_library.strerror((int)(code < 0 ? -code : code));
}

/* As the linker would, prefers a definition in the program or in a preloaded library. */
static void *find(void *handle, const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);
    return function != NULL ? function : dlsym(handle, name);
}

static bool load(struct strata_ofi_library *library, struct strata_reason *why)
{
    void *handle = dlopen("libfabric.so.1", RTLD_NOW);
    if (handle == NULL)
        return strata_ofi_refuse(why, "%s; install libfabric, or add its folder to LD_LIBRARY_PATH",
                                 dlerror());

#define FIND(name) ((library->name = (__typeof__(library->name))find(handle, "fi_" #name)) != NULL)
    if (!FIND(version) || !FIND(getinfo) || !FIND(dupinfo) || !FIND(freeinfo) || !FIND(fabric) ||
        !FIND(strerror))
        return strata_ofi_refuse(why, "%s; reinstall libfabric", dlerror());

    uint32_t version = library->version();
    if (version < FI_VERSION(1, 11))
        return strata_ofi_refuse(why, "libfabric %u.%u is too old; install 1.11 or later",
                                 FI_MAJOR(version), FI_MINOR(version));
    library->api_version = strata_min(version, FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION));

    /* The providers start on the first query. This one only lists them. */
    struct fi_info *providers = NULL;
    if (library->getinfo(library->api_version, NULL, NULL, FI_PROV_ATTR_ONLY, NULL, &providers) ==
        0)
        library->freeinfo(providers);
    return true;
}

bool strata_ofi_library_load(struct strata_reason *why)
{
    if (strata_ofi_library.api_version != 0) return true;

    bool is_ours[STRATA_COUNT(start_up_settings)];
    for (size_t i = 0; i < STRATA_COUNT(start_up_settings); i++)
        is_ours[i] = getenv(start_up_settings[i].name) == NULL &&
                     setenv(start_up_settings[i].name, start_up_settings[i].value, 0) == 0;
    bool is_loaded = load(&strata_ofi_library, why);
    for (size_t i = 0; i < STRATA_COUNT(start_up_settings); i++)
        if (is_ours[i]) unsetenv(start_up_settings[i].name);
    return is_loaded;
}
