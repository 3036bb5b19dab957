/* The names are the ABI's. */
#include "transports/fpga/simulated/hiding.h"

#include "gateware/abi/strata_nic_abi.h"

#define ROW(bit, name, meaning) {(bit), (name)},
#define LISTED(bit, name, meaning) name ", "
static const struct {
    unsigned bits;
    const char *name;
} options[] = {STRATA_NIC_EACH_OPTION(ROW){UINT16_MAX, "all"}};

/* A hyphen will do for an underscore. */
static bool is_named(struct strata_text word, const char *name)
{
    struct strata_text wanted = strata_text_of(name);
    while (word.length > 0 || wanted.length > 0)
        if (!strata_text_equal(strata_text_take(&word, "-_"), strata_text_take(&wanted, "_")))
            return false;
    return true;
}

static bool read_word(struct strata_text word, int cards, struct strata_sim_hiding *hiding,
                      struct strata_reason *why)
{
    struct strata_text value = word;
    if (strata_text_is(strata_text_trim(strata_text_take(&value, "=")), "card"))
        return strata_text_to_int(strata_text_trim(value), cards - 1, &hiding->card) ||
               strata_refuse(why, "SHMEM_FPGA_WITHOUT: there is no card \"%.*s\"; give 0 to %d",
                             STRATA_QUOTE(value), cards - 1);
    for (size_t i = 0; i < STRATA_COUNT(options); i++) {
        if (!is_named(word, options[i].name)) continue;
        hiding->options |= options[i].bits;
        return true;
    }
    return strata_refuse(why,
                         "SHMEM_FPGA_WITHOUT: there is no option \"%.*s\"; choose from %sor all",
                         STRATA_QUOTE(word), STRATA_NIC_EACH_OPTION(LISTED));
}

bool strata_sim_read_hiding(struct strata_text text, int cards, struct strata_sim_hiding *hiding,
                            struct strata_reason *why)
{
    *hiding = (struct strata_sim_hiding){.card = -1};
    while (text.length > 0) {
        struct strata_text word = strata_text_trim(strata_text_take(&text, ",:;"));
        if (word.length > 0 && !read_word(word, cards, hiding, why)) return false;
    }
    return true;
}
