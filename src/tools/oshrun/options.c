/* Parses oshrun's command line. Long options take one dash or two, as they do in mpirun. */
#include "config.h"

#include "tools/oshrun/options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: oshrun [OPTION...] PROGRAM [ARGUMENT...]\n"
    "Runs an OpenSHMEM program as a job of several PEs.\n"
    "\n"
    "  -np, -n N            start N PEs (default: one for each core, or each host's slots)\n"
    "  -x NAME[=VALUE]      give every PE this environment variable\n"
    "  --bind-to HOW        share: divide the cores among the PEs (default)\n"
    "                       core: one core each; none: do not bind\n"
    "  --report-bindings    print the processors of each PE\n"
    "  --timeout SECONDS    after this long, say what each PE waits for, and end the job\n"
    "  --check              stop at the first misuse of OpenSHMEM (sets SHMEM_CHECK)\n"
    "  --profile[=FILE]     report on traffic, time and memory (sets SHMEM_PROFILE)\n"
    "  --tag-output         start each line of output with its PE's number\n"
    "  --transport NAME     the path between nodes (sets SHMEM_TRANSPORT)\n"
    "  --virtual-nodes K    split this machine into K nodes (sets SHMEM_VIRTUAL_NODES)\n"
    "  --host A[:N],B[:N]   run on these machines, through prterun, mpirun or srun\n"
    "  --hostfile FILE      the same, with the machines listed in a file\n"
    "  -h, --help           print this text\n"
    "  -V, --version        print the version\n"
    "\n"
    "SIGQUIT, or Ctrl-\\, prints what each PE waits for, and the job goes on.\n"
    "--oversubscribe and --allow-run-as-root are accepted, and never needed. See oshrun(1).\n";

#define REFUSE(...) strata_die(STRATA_EXIT_USAGE, __VA_ARGS__)

int strata_parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    return !*end && count >= 1 && count <= STRATA_MAX_PES ? (int)count : 0;
}

static int count_for(const char *option, const char *value)
{
    int count = strata_parse_count(value);
    if (!count)
        REFUSE("%s needs a whole number from 1 to %d, not '%s'", option, STRATA_MAX_PES, value);
    return count;
}

static double parse_timeout(const char *value)
{
    char *unit;
    double seconds = strtod(value, &unit);
    bool has_number = unit != value;
    if (*unit == 'm') seconds *= 60;
    if (*unit == 'h') seconds *= 3600;
    if (*unit && strchr("smh", *unit)) unit++;
    if (!has_number || *unit || !(seconds >= 0 && seconds <= 1e9))
        REFUSE("--timeout needs a time such as 30, 2.5s, 10m or 1h, not '%s'", value);
    return seconds;
}

static enum strata_binding parse_binding(const char *value)
{
    if (strcasecmp(value, "share") == 0) return STRATA_BIND_SHARE;
    if (strcasecmp(value, "none") == 0) return STRATA_BIND_NONE;
    if (strcasecmp(value, "core") == 0 || strcasecmp(value, "core:overload-allowed") == 0)
        return STRATA_BIND_CORE;
    REFUSE("--bind-to needs share, core or none, not '%s'", value);
}

static void export_variable(struct strata_options *options, const char *setting)
{
    int length = (int)strcspn(setting, "=");
    if (length == 0) REFUSE("-x needs NAME or NAME=VALUE, not '%s'", setting);
    char *name = strata_format("%.*s", length, setting);
    if (setting[length]) setenv(name, setting + length + 1, 1);
    strata_words_add(&options->exported, name);
}

/* One option as it was typed, and the words after it. */
struct cursor {
    const char *word;
    const char *name;
    size_t name_length;
    char **rest;
};

static bool is(const struct cursor *at, const char *name)
{
    return strlen(name) == at->name_length && memcmp(at->name, name, at->name_length) == 0;
}

static bool is_flag(const struct cursor *at, const char *name)
{
    if (!is(at, name)) return false;
    if (at->name[at->name_length]) REFUSE("--%s takes no value", name);
    return true;
}

static const char *take_value(struct cursor *at)
{
    const char *attached = at->name + at->name_length;
    if (*attached) return attached + (*attached == '=');
    if (!*at->rest) REFUSE("%s needs a value; see oshrun --help", at->word);
    return *at->rest++;
}

static bool names_a_profile(const char *word)
{
    const char *ending = word ? strrchr(word, '.') : NULL;
    return ending && (strcasecmp(ending, ".html") == 0 || strcasecmp(ending, ".json") == 0);
}

/* The file is optional, so it has to be attached, and there a shell leaves ~ alone. */
static const char *take_profile(struct cursor *at)
{
    if (!at->name[at->name_length]) {
        if (names_a_profile(*at->rest))
            REFUSE("'%s' would be taken for the program; write --profile=%s", *at->rest, *at->rest);
        return "1";
    }
    const char *file = take_value(at), *home = getenv("HOME");
    if (!*file) REFUSE("--profile= needs a file; name one, or leave out the '='");
    if (home && strata_starts_with(file, "~/")) return strata_format("%s%s", home, file + 1);
    /* The library would take a word such as "off" for a switch. */
    return strpbrk(file, "./") ? file : strata_format("./%s", file);
}

static void apply(struct strata_options *options, struct cursor *at)
{
    if (is(at, "np") || is(at, "n")) {
        options->pes = count_for("-np", take_value(at));
    } else if (is(at, "x")) {
        export_variable(options, take_value(at));
    } else if (is(at, "bind-to")) {
        options->binding = parse_binding(take_value(at));
    } else if (is(at, "timeout")) {
        options->timeout = parse_timeout(take_value(at));
    } else if (is(at, "transport")) {
        setenv("SHMEM_TRANSPORT", take_value(at), 1);
    } else if (is(at, "virtual-nodes")) {
        char count[16];
        snprintf(count, sizeof count, "%d", count_for("--virtual-nodes", take_value(at)));
        setenv("SHMEM_VIRTUAL_NODES", count, 1);
    } else if (is(at, "host") || is(at, "hosts") || is(at, "H")) {
        strata_words_add(&options->host_lists, take_value(at));
    } else if (is(at, "hostfile") || is(at, "machinefile")) {
        options->hostfile = take_value(at);
    } else if (is(at, "profile")) {
        setenv("SHMEM_PROFILE", take_profile(at), 1);
    } else if (is_flag(at, "check")) {
        setenv("SHMEM_CHECK", "1", 1);
    } else if (is_flag(at, "tag-output")) {
        options->tag_output = true;
    } else if (is_flag(at, "report-bindings")) {
        options->report_bindings = true;
    } else if (is_flag(at, "help") || is_flag(at, "h")) {
        fputs(help, stdout);
        strata_exit_after_printing();
    } else if (is_flag(at, "version") || is_flag(at, "V")) {
        printf("oshrun (%s) %s\n", PACKAGE_NAME, PACKAGE_VERSION);
        strata_exit_after_printing();
    } else if (!is_flag(at, "oversubscribe") && !is_flag(at, "allow-run-as-root")) {
        REFUSE("%s is not an option; see oshrun --help", at->word);
    }
}

/* A name ends at '=', or at the number in -n4 and -np4. */
static size_t name_length(const char *name)
{
    size_t letters = strata_starts_with(name, "np") ? 2 : name[0] == 'n';
    return letters && isdigit((unsigned char)name[letters]) ? letters : strcspn(name, "=");
}

void strata_options_parse(struct strata_options *options, char **arguments)
{
    *options = (struct strata_options){0};
    struct cursor at = {.rest = arguments};
    while (*at.rest && **at.rest == '-') {
        at.word = *at.rest++;
        if (strcmp(at.word, "--") == 0) break;
        at.name = at.word + 1 + (at.word[1] == '-');
        at.name_length = name_length(at.name);
        apply(options, &at);
    }
    options->program = at.rest;

    if (!*options->program)
        REFUSE("no program was given; usage: oshrun -np N PROGRAM [ARGUMENT...]");
    if (options->hostfile && options->host_lists.count)
        REFUSE("--host and --hostfile both list the machines; give one of them");
}
