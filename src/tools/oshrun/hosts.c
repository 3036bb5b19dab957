/* Reads host lists and host files, and spreads the PEs over the hosts. Launchers disagree on both
 * the file format and the spreading, so each is given exact counts. */
#include "tools/oshrun/hosts.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(...) strata_die(STRATA_EXIT_USAGE, __VA_ARGS__)

enum { MAX_LINE = 65536 };

static bool is_host_name(const char *name)
{
    if (!isalnum((unsigned char)*name)) return false;
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr(".-_@", *name)) return false;
    return true;
}

static int parse_slots(const char *where, const char *text)
{
    int slots = strata_parse_count(text);
    if (!slots) REFUSE("%s: '%s' is not a number of slots; give 1 or more", where, text);
    return slots;
}

/* A repeated name adds to the slots of its first mention. */
static void add_host(struct strata_hosts *hosts, const char *name, int slots)
{
    if (slots > STRATA_MAX_PES - hosts->pes)
        REFUSE("the hosts have more than %d slots; list fewer", STRATA_MAX_PES);
    hosts->pes += slots;
    for (int i = hosts->count - 1; i >= 0; i--) {
        if (strcmp(hosts->items[i].name, name) == 0) {
            hosts->items[i].slots += slots;
            return;
        }
    }
    hosts->items = strata_resize(hosts->items, ((size_t)hosts->count + 1) * sizeof *hosts->items);
    hosts->items[hosts->count++] = (struct strata_host){strata_format("%s", name), slots, 0};
}

/* Closes up "slots = 4", so that it is one word. */
static void join_assignments(char *text)
{
    char *end = text;
    for (const char *at = text; *at; at++) {
        bool beside_sign = at[strspn(at, " \t")] == '=' || (end > text && end[-1] == '=');
        if (!(isblank((unsigned char)*at) && beside_sign)) *end++ = *at;
    }
    *end = '\0';
}

/* Each entry is NAME, NAME:N, NAME N or NAME slots=N, perhaps with max_slots=N. */
static void parse_entries(struct strata_hosts *hosts, const char *where, char *text)
{
    const char *name = NULL;
    int slots = 0, max_slots = 0;
    join_assignments(text);
    for (char *rest, *word = strtok_r(text, ", \t\r\n", &rest);;
         word = strtok_r(NULL, ", \t\r\n", &rest)) {
        char *value = word ? strchr(word, '=') : NULL;
        if (value && name) {
            *value++ = '\0';
            if (!strcmp(word, "slots") || !strcmp(word, "cpu") || !strcmp(word, "count"))
                slots = parse_slots(where, value);
            else if (!strcmp(word, "max_slots") || !strcmp(word, "max-slots"))
                max_slots = parse_slots(where, value);
            else
                REFUSE("%s: '%s' is unknown; write HOST, HOST:N or HOST slots=N", where, word);
            continue;
        }
        if (word && name && word[strspn(word, "0123456789")] == '\0') {
            slots = parse_slots(where, word);
            continue;
        }

        if (name) add_host(hosts, name, slots ? slots : max_slots ? max_slots : 1);
        if (!word) return;
        char *colon = strchr(word, ':');
        if (colon) *colon = '\0';
        if (!is_host_name(word))
            REFUSE("%s: '%.80s' is not a host name; write HOST, HOST:N or HOST slots=N", where,
                   word);
        name = word;
        slots = colon ? parse_slots(where, colon + 1) : 0;
        max_slots = 0;
    }
}

static void read_hostfile(struct strata_hosts *hosts, const char *path)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    static char line[MAX_LINE];
    FILE *file = fopen(path, "re");
    for (int number = 1; file && fgets(line, sizeof line, file); number++) {
        char *where = strata_format("%s:%d", path, number);
        if (!strchr(line, '\n') && !feof(file))
            REFUSE("%s: the line is too long, or is not text; list one host on each line", where);
        line[strcspn(line, "#")] = '\0';
        size_t skipped = strata_starts_with(line, byte_order_mark) ? strlen(byte_order_mark) : 0;
        parse_entries(hosts, where, line + skipped);
        free(where);
    }
    if (!file || ferror(file)) REFUSE("cannot read the host file %s: %s", path, strerror(errno));
    fclose(file);
}

/* Fills the slots in order. With more PEs than slots, each host takes its proportion. */
static void spread(struct strata_hosts *hosts, int pes)
{
    long long all_slots = hosts->pes, slots_so_far = 0;
    int placed = 0, used = 0;
    while (placed < pes) {
        struct strata_host *host = &hosts->items[used++];
        slots_so_far += host->slots;
        long long share = (slots_so_far * pes + all_slots - 1) / all_slots;
        if (pes <= all_slots) share = slots_so_far < pes ? slots_so_far : pes;
        host->pes = (int)share - placed;
        placed += host->pes;
        if (host->pes > STRATA_MAX_LOCAL_PES)
            REFUSE("%s would get %d PEs, and one machine takes at most %d; add hosts or lower -np",
                   host->name, host->pes, STRATA_MAX_LOCAL_PES);
    }
    hosts->count = used;
    hosts->pes = pes;
}

struct strata_hosts strata_hosts_plan(const struct strata_options *options)
{
    struct strata_hosts hosts = {0};
    if (options->hostfile) read_hostfile(&hosts, options->hostfile);
    for (size_t i = 0; i < options->host_lists.count; i++) {
        char *list = strata_format("%s", options->host_lists.items[i]);
        parse_entries(&hosts, "--host", list);
        free(list);
    }
    if (hosts.count == 0)
        REFUSE("%s names no host; list at least one",
               options->hostfile ? options->hostfile : "--host");
    spread(&hosts, options->pes ? options->pes : hosts.pes);
    return hosts;
}
