/* oshpool: makes, shows, checks and tidies pools of fabric-attached memory. */
#include "base/text.h"
#include "config.h"
#include "spaces/pool/ledger.h"
#include "spaces/pool/manage.h"
#include "tools/common/tool.h"
#include "tools/oshpool/list.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

const char strata_tool_name[] = "oshpool";

#define REFUSE(...) strata_die(STRATA_EXIT_USAGE, __VA_ARGS__)

static const char usage[] =
    "usage: oshpool create PATH [--size SIZE] [--coherence hardware|software]\n"
    "                           [--spaces COUNT] [--force]\n"
    "       oshpool list PATH [--json]\n"
    "       oshpool check PATH\n"
    "       oshpool grow PATH [--size SIZE] [--force]\n"
    "       oshpool remove PATH NAME\n"
    "       oshpool reclaim PATH [--force [--host HOST]]\n"
    "\n"
    "Manages a pool of fabric-attached memory: a file, or a device such as /dev/dax0.0.\n"
    "\n"
    "  create   lay out an empty pool; --force overwrites data\n"
    "  list     show the spaces, and the hosts that hold them\n"
    "  check    verify every record, changing nothing\n"
    "  grow     raise the total size, while jobs run; --force takes in data\n"
    "  remove   delete a named space\n"
    "  reclaim  free what this host's dead jobs held; with --force, also all that\n"
    "           other hosts hold, so they must be down\n"
    "\n"
    "SIZE is such as 64M or 1.5G, and defaults to all of the device or existing file.\n";

struct request {
    const char *path;
    const char *name;
    const char *host;
    struct strata_pool_plan plan;
    bool is_forced;
    bool wants_json;
};

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    struct strata_reason what;
    if (info->si_code > 0 && strata_medium_describe_error(info->si_addr, &what))
        strata_die(STRATA_EXIT_FAILURE, "memory error %s", what.text);
    raise(number);
}

static bool summarise(struct strata_pool *pool, const struct request *request,
                      struct strata_reason *why)
{
    (void)request, (void)why;
    strata_pool_print_summary(pool);
    return true;
}

static bool list(struct strata_pool *pool, const struct request *request, struct strata_reason *why)
{
    (void)why;
    if (request->wants_json) {
        strata_pool_print_json(pool);
    } else {
        strata_pool_print_summary(pool);
        strata_pool_print_spaces(pool);
    }
    return true;
}

static bool check(struct strata_pool *pool, const struct request *request,
                  struct strata_reason *why)
{
    (void)request;
    if (!strata_ledgers_check(pool, NULL, why) || !strata_pool_check_hosts(pool, why)) return false;
    printf("%s: ok\n", pool->medium.name);
    return true;
}

static bool grow(struct strata_pool *pool, const struct request *request, struct strata_reason *why)
{
    return strata_pool_grow(pool, request->plan.size, request->is_forced, why) &&
           summarise(pool, request, why);
}

static bool remove_space(struct strata_pool *pool, const struct request *request,
                         struct strata_reason *why)
{
    return strata_pool_remove(pool, request->name, why) && summarise(pool, request, why);
}

static bool reclaim(struct strata_pool *pool, const struct request *request,
                    struct strata_reason *why)
{
    size_t own = 0, others = 0;
    if (request->is_forced && !strata_pool_evict(pool, request->host, &others, why)) return false;
    if (!strata_pool_reclaim(pool, &own, why)) return false;
    printf("released %zu space%s from dead jobs of this host", own, own == 1 ? "" : "s");
    if (request->is_forced) printf(", and %zu from other hosts", others);
    putchar('\n');
    return summarise(pool, request, why);
}

static const struct command {
    const char *name;
    const char *options; /* by their letters below */
    int operands;
    enum strata_medium_use use;
    bool (*run)(struct strata_pool *pool, const struct request *request, struct strata_reason *why);
} commands[] = {
    {"create", "scnf", 1, STRATA_TO_READ, summarise},
    {"list", "j", 1, STRATA_TO_READ, list},
    {"check", "", 1, STRATA_TO_READ, check},
    {"grow", "sf", 1, STRATA_TO_WRITE, grow},
    {"remove", "", 2, STRATA_TO_WRITE, remove_space},
    {"reclaim", "fH", 1, STRATA_TO_WRITE, reclaim},
};

static const struct option options[] = {{"size", required_argument, NULL, 's'},
                                        {"coherence", required_argument, NULL, 'c'},
                                        {"spaces", required_argument, NULL, 'n'},
                                        {"force", no_argument, NULL, 'f'},
                                        {"host", required_argument, NULL, 'H'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'V'},
                                        {NULL, 0, NULL, 0}};

static void take_value(struct request *request, int option, const char *value)
{
    struct strata_pool_plan *plan = &request->plan;
    struct strata_text text = strata_text_trim(strata_text_of(value)), rest;
    int count;
    if (option == 's') {
        if (!strata_text_to_size(text, &plan->size, &rest) || rest.length != 0 || plan->size == 0 ||
            plan->size > STRATA_POOL_LARGEST)
            REFUSE("\"%.*s\" is not a size for a pool; give one such as 64M or 1.5G",
                   STRATA_QUOTE(text));
    } else if (option == 'c') {
        if (!strata_text_is(text, "hardware") && !strata_text_is(text, "software"))
            REFUSE("coherence \"%.*s\" is unknown; use hardware or software", STRATA_QUOTE(text));
        plan->coherence = strata_text_is(text, "software") ? STRATA_SOFTWARE_COHERENCE
                                                           : STRATA_HARDWARE_COHERENCE;
    } else if (option == 'n') {
        if (!strata_text_to_int(text, STRATA_POOL_MOST_SPACES, &count) || count == 0)
            REFUSE("\"%.*s\" is not a count of spaces; give 1 to %d", STRATA_QUOTE(text),
                   STRATA_POOL_MOST_SPACES);
        plan->space_limit = (uint32_t)count;
    } else {
        request->host = value;
    }
}

/* Notes the letter of each option that is given at its place in `given`. */
static void read_options(int argc, char **argv, struct request *request, char *given)
{
    for (int option; (option = getopt_long(argc, argv, ":hf", options, NULL)) != -1;) {
        if (option == 'h' || option == 'V') {
            fputs(option == 'h' ? usage : "oshpool (" PACKAGE_NAME ") " PACKAGE_VERSION "\n",
                  stdout);
            strata_exit_after_printing();
        }
        if (option == '?' || option == ':')
            REFUSE("%.60s %s; see oshpool --help", argv[optind - 1],
                   option == ':' ? "needs a value" : "is not an option");
        size_t index = 0;
        while (options[index].name && options[index].val != option)
            index++;
        given[index] = (char)option;
        if (options[index].has_arg) take_value(request, option, optarg);
        request->is_forced |= option == 'f';
        request->wants_json |= option == 'j';
    }
    request->plan.overwrites = request->is_forced;
}

static const struct command *read_command(int argc, char **argv, struct request *request)
{
    char given[STRATA_COUNT(options)] = {0};
    read_options(argc, argv, request, given);
    const char *name = optind < argc ? argv[optind++] : "";
    const struct command *command = commands, *end = commands + STRATA_COUNT(commands);
    while (command < end && strcmp(command->name, name) != 0)
        command++;
    if (command == end)
        REFUSE("%s%.60s%s; use create, list, check, grow, remove or reclaim",
               name[0] ? "\"" : "no command is given", name, name[0] ? "\" is not a command" : "");
    for (size_t i = 0; i < STRATA_COUNT(options); i++)
        if (given[i] && !strchr(command->options, given[i]))
            REFUSE("%s has no option --%s; see oshpool --help", name, options[i].name);
    if (request->host && !request->is_forced)
        REFUSE("--host takes a host's spaces from it; add --force if that host is down");

    /* "grow PATH 2G" is as clear as with --size. */
    if (argc - optind == 2 && strchr(command->options, 's') && request->plan.size == 0)
        take_value(request, 's', argv[--argc]);
    if (argc - optind != command->operands)
        REFUSE("%s takes a pool's path%s; see oshpool --help", name,
               command->operands == 2 ? " and a space's name" : "");
    request->path = argv[optind];
    request->name = command->operands == 2 ? argv[optind + 1] : NULL;
    return command;
}

int main(int argc, char **argv)
{
    struct request request = {.plan.space_limit = STRATA_POOL_USUAL_SPACES};
    const struct command *command = read_command(argc, argv, &request);
    /* So that passing ulimit -f is an error with a message. */
    signal(SIGXFSZ, SIG_IGN);
    sigaction(
        SIGBUS,
        &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_RESETHAND},
        NULL);

    struct strata_reason why;
    struct strata_pool *pool = NULL;
    if (strcmp(command->name, "create") != 0 ||
        strata_pool_create(request.path, &request.plan, &why))
        pool = strata_pool_open(request.path, command->use, &why);
    bool succeeded = pool && command->run(pool, &request, &why);
    if (pool) strata_pool_close(pool);
    if (!succeeded) strata_die(STRATA_EXIT_FAILURE, "%s", why.text);
    strata_exit_after_printing();
}
