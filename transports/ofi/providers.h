/* What libfabric's attributes do not say about its providers. */
#ifndef STRATA_TRANSPORTS_OFI_PROVIDERS_H
#define STRATA_TRANSPORTS_OFI_PROVIDERS_H

#include "transports/ofi/library.h"

enum strata_ofi_quality {
    /* It drives a cluster network's own cards. */
    STRATA_OFI_HARDWARE = 1 << 0,
    /* The target's CPU may serve its puts and gets, unseen. The relay's messages are then better:
     * they are gathered, and a PE that serves them knows not to sleep. */
    STRATA_OFI_EMULATES_RMA = 1 << 1,
    /* The same for its atomics. Merely asking for them can cost the order of puts. */
    STRATA_OFI_EMULATES_ATOMICS = 1 << 2,
    /* Writes that it calls ordered reach memory in order even at different addresses.
     * fi_endpoint(3) promises that only where they overlap. */
    STRATA_OFI_PLACES_IN_ORDER = 1 << 3,
    /* FI_DELIVERY_COMPLETE means only that the target's card has the data. */
    STRATA_OFI_COMPLETES_EARLY = 1 << 4,
    /* Its wait descriptor stays quiet while there is work, such as packets to send again. */
    STRATA_OFI_NEEDS_POLLING = 1 << 5,
    /* It cannot leave the node. */
    STRATA_OFI_NODE_LOCAL = 1 << 6
};

struct strata_ofi_provider {
    const char *name;
    unsigned qualities;
    const char *interface_variable; /* for one that runs over IP interfaces */
};

/* Never NULL. Of two results, the one at the lower address is the better provider. */
const struct strata_ofi_provider *strata_ofi_provider_of(const struct fi_info *info);

static inline bool strata_ofi_provider_has(const struct strata_ofi_provider *provider,
                                           enum strata_ofi_quality quality)
{
    return (provider->qualities & quality) != 0;
}

/* The variable by which the user has chosen an IP interface, or NULL. The provider's own comes
 * first, but any will do: the user cannot know which provider we will take. */
const char *strata_ofi_interface_variable(const struct strata_ofi_provider *provider);

/* Whether the user has named a provider or a card. */
bool strata_ofi_user_chose_hardware(void);

#endif
