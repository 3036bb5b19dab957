/* Reads the settings table from the environment. Each name also has an SMA_ form, which loses to
 * the SHMEM_ one. */
#include "base/settings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The form of a CHOICE lists the words of an enumeration, in order. */
enum type { FLAG, SIZE, COUNT, SECONDS, CHOICE, TEXT, ELSEWHERE };

struct setting {
    const char *stem;
    enum type type;
    void *value;
    const char *form;
    const char *help;
    const char *alias;
};

struct strata_settings strata_settings;

static const struct strata_settings defaults = {.symmetric_size = STRATA_SETTING_UNSET,
                                                .fpga_collectives = true,
                                                .warn_when_full = true,
                                                .peer_timeout = 60};

static const struct setting table[] = {
    {"SYMMETRIC_SIZE", SIZE, &strata_settings.symmetric_size, "SIZE",
     "Bytes of default heap on each PE, such as 512M or 1.5G. Default: 4G.", "SYMMETRIC_HEAP_SIZE"},
    {STRATA_PARTITION_SETTING "<ID>", ELSEWHERE, NULL,
     "size=SIZE[:pgsize=SIZE][:kind=KIND][:policy=POLICY][:numa=NODE][:pool=PATH]",
     "A heap for shmem_partition_malloc, with an ID from 0 to 127. shmem_malloc uses 0, or else 1.",
     NULL},
    {"MEMORY_KINDS", TEXT, &strata_settings.memory_kinds, "hbm=NODES:cxl=NODES",
     "The NUMA nodes of each kind of memory, such as hbm=2,3:cxl=4.", NULL},
    {"TRANSPORT", TEXT, &strata_settings.transport, "NAME",
     "The path between nodes, as for oshrun --transport. Default: auto.", NULL},
    {"VIRTUAL_NODES", COUNT, &strata_settings.virtual_nodes, "COUNT",
     "Split one machine's PEs into this many nodes that share no memory.", NULL},
    {"NETWORK_OFFLOAD", CHOICE, &strata_settings.network_offload, "auto|none|rma|all",
     "What the network library does itself: nothing, puts and gets, or atomics too.", NULL},
    {"PEER_TIMEOUT", SECONDS, &strata_settings.peer_timeout, "SECONDS",
     "End the job when a node has been silent this long; 0 never does. Default: 60.", NULL},
    {"WAIT_POLICY", CHOICE, &strata_settings.wait_policy, "auto|spin|yield",
     "How a PE waits. With auto it spins, then yields, then sleeps; the others do one alone.",
     NULL},
    {"FAM_POOL", TEXT, &strata_settings.fam_pool, "PATH",
     "The pool of a FAM space that names none.", NULL},
    {"FPGA_PORT", CHOICE, &strata_settings.fpga_port, "both|0|1",
     "The card's port that the job uses. Default: both, if it has two.", NULL},
    {"FPGA_WITHOUT", TEXT, &strata_settings.fpga_without, "OPTION,...[:card=N]",
     "The simulated cards, or one of them, seem to lack these options, or all.", NULL},
    {"FPGA_PCAP", TEXT, &strata_settings.fpga_pcap, "FILE",
     "The simulated switch records every frame here, in pcap format.", NULL},
    {"FPGA_FAULTS", TEXT, &strata_settings.fpga_faults,
     "drop=P:duplicate=P:reorder=P:corrupt=P:seed=N",
     "The simulated switch mistreats each frame with these probabilities.", NULL},
    {"FPGA_WAVES", TEXT, &strata_settings.fpga_waves, "FILE",
     "The simulated cards write a waveform here.", NULL},
    {"FPGA_COLLECTIVES", FLAG, &strata_settings.fpga_collectives, "0",
     "Keep barriers and small reductions in software, although the cards could do them.", NULL},
    {"FPGA_COUNTERS", FLAG, &strata_settings.fpga_counters, "1",
     "Print the cards' counters when the job ends.", NULL},
    {"PROFILE", TEXT, &strata_settings.profile, "1|FILE",
     "Profile the job, into a page and its JSON. Default: shmem-profile.html.", NULL},
    {"VERSION", FLAG, &strata_settings.version, "1", "Print the version at start-up.", NULL},
    {"INFO", FLAG, &strata_settings.info, "1", "Print this text and the job's heaps at start-up.",
     NULL},
    {"DEBUG", FLAG, &strata_settings.debug, "1", "Print what the library decides, and why.", NULL},
    {"WARN_WHEN_FULL", FLAG, &strata_settings.warn_when_full, "0",
     "Warn of the first allocation that does not fit in a space. Default: 1.", NULL},
    {"CHECK", FLAG, &strata_settings.check, "1",
     "Stop at the first call that breaks a rule, and list leaks, as oshrun --check does.", NULL},
    {"CC", ELSEWHERE, NULL, "COMMAND", "The compiler that oshcc runs.", NULL},
    {"CXX", ELSEWHERE, NULL, "COMMAND", "The compiler that oshc++ runs.", NULL},
    {"LAUNCHER", ELSEWHERE, NULL, "COMMAND", "The launcher that oshrun uses for several machines.",
     NULL},
};

static const char *const prefixes[] = {"SHMEM_", "SMA_"};

/* A setting has up to this many names; spell() gives them in order of precedence. */
enum { SPELLINGS = 4, NAME_LIMIT = 64 };

static bool spell(const struct setting *setting, int spelling, char name[NAME_LIMIT])
{
    const char *stem = spelling % 2 ? setting->alias : setting->stem;
    if (stem) snprintf(name, NAME_LIMIT, "%s%s", prefixes[spelling / 2], stem);
    return stem != NULL;
}

static const char *find(const struct setting *setting, char name[NAME_LIMIT])
{
    for (int spelling = 0; spelling < SPELLINGS; spelling++) {
        const char *value = spell(setting, spelling, name) ? getenv(name) : NULL;
        /* An empty variable counts as unset, but the specification lets any value raise a flag. */
        if (value && (setting->type == FLAG || strata_text_trim(strata_text_of(value)).length > 0))
            return value;
    }
    return NULL;
}

static bool choose(const char *form, struct strata_text text, unsigned *choice)
{
    struct strata_text words = strata_text_of(form);
    for (*choice = 0; words.length > 0; ++*choice)
        if (strata_text_equal(text, strata_text_take(&words, "|"))) return true;
    return false;
}

static bool parse(const struct setting *setting, const char *name, struct strata_text text,
                  struct strata_reason *why)
{
    struct strata_text ignored;
    switch (setting->type) {
    case FLAG:
        *(bool *)setting->value = !strata_text_means_off(text);
        break;
    case SIZE:
        if (!strata_text_to_size(text, setting->value, &ignored) ||
            *(size_t *)setting->value == STRATA_SETTING_UNSET)
            return strata_refuse(why,
                                 "%s: \"%.*s\" is not a size; give a number of bytes with an "
                                 "optional K, M, G or T, such as 1.5G",
                                 name, STRATA_QUOTE(text));
        break;
    case COUNT:
        if (!strata_text_to_int(text, INT_MAX, setting->value) || *(int *)setting->value == 0)
            return strata_refuse(why, "%s: \"%.*s\" is not a count; give a whole number from 1 up",
                                 name, STRATA_QUOTE(text));
        break;
    case SECONDS:
        if (text.length > 1 && text.start[text.length - 1] == 's') text.length--;
        if (!strata_text_to_int(strata_text_trim(text), INT_MAX, setting->value))
            return strata_refuse(why, "%s: \"%.*s\" is not a time; give whole seconds, such as 30",
                                 name, STRATA_QUOTE(text));
        break;
    case CHOICE:
        if (!choose(setting->form, text, setting->value))
            return strata_refuse(why, "%s: \"%.*s\" is not known; choose one of %s", name,
                                 STRATA_QUOTE(text), setting->form);
        break;
    case TEXT:
        *(struct strata_text *)setting->value = text;
        break;
    case ELSEWHERE:
        break;
    }
    return true;
}

bool strata_settings_read(struct strata_reason *why)
{
    strata_settings = defaults;
    for (size_t i = 0; i < STRATA_COUNT(table); i++) {
        char name[NAME_LIMIT];
        const char *value = find(&table[i], name);
        if (value && !parse(&table[i], name, strata_text_trim(strata_text_of(value)), why))
            return false;
    }
    return true;
}

const char *strata_settings_stem(const char *name)
{
    for (size_t i = 0; i < STRATA_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0) return name + strlen(prefixes[i]);
    return NULL;
}

/* Puts the digits that end `given`, if any, in the place of a name's "<ID>". */
static void fill_in_id(char name[NAME_LIMIT], struct strata_text given)
{
    char *id = strchr(name, '<');
    if (!id) return;
    size_t digits = 0;
    while (digits < given.length && strchr("0123456789", given.start[given.length - 1 - digits]))
        digits++;
    snprintf(id, (size_t)(name + NAME_LIMIT - id), "%.*s", (int)digits,
             given.start + given.length - digits);
}

static void suggest_for(struct strata_text given)
{
    char nearest[NAME_LIMIT] = "";
    for (size_t i = 0; i < STRATA_COUNT(table); i++) {
        for (int spelling = 0; spelling < SPELLINGS; spelling++) {
            char name[NAME_LIMIT];
            if (!spell(&table[i], spelling, name)) continue;
            fill_in_id(name, given);
            if (strlen(name) == given.length && memcmp(name, given.start, given.length) == 0)
                return;
            /* Short SMA_ names are too like other programs' variables to guess at. */
            bool ours = spelling < 2 || strata_settings_stem(given.start);
            if (ours && !nearest[0] && strata_text_is_near(given, name))
                memcpy(nearest, name, sizeof nearest);
        }
    }
    if (nearest[0])
        strata_warn(NULL, "%.*s is not a setting and has no effect; did you mean %s?",
                    STRATA_QUOTE(given), nearest);
}

void strata_settings_suggest(void)
{
    for (char **variable = environ; variable && *variable; variable++) {
        struct strata_text rest = strata_text_of(*variable);
        suggest_for(strata_text_take(&rest, "="));
    }
}

void strata_settings_describe(FILE *out)
{
    fputs("Settings (each may start with SMA_ in place of SHMEM_):\n", out);
    for (size_t i = 0; i < STRATA_COUNT(table); i++) {
        fprintf(out, "  SHMEM_%s=%s\n      %s\n", table[i].stem, table[i].form, table[i].help);
        if (table[i].alias) fprintf(out, "      Also spelled SHMEM_%s.\n", table[i].alias);
        char name[NAME_LIMIT];
        const char *value = find(&table[i], name);
        if (value) fprintf(out, "      Now: %s=%s\n", name, value);
    }
}
