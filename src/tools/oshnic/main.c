/* oshnic: shows the machine's cards, and the simulated cards of the user's running jobs. */
#include "base/text.h"
#include "config.h"
#include "tools/common/tool.h"
#include "tools/oshnic/show.h"
#include "transports/fpga/counters.h"
#include "transports/fpga/simulated/simulator.h"

#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char strata_tool_name[] = "oshnic";

enum { ANY = -1, PATIENCE_SECONDS = 5 };

static const char usage[] =
    "usage: oshnic [--card N] [--job PID] [config] [queues] [channels] [counters]\n"
    "Shows this machine's Strata cards, and the simulated cards of your running jobs.\n"
    "With no part named, it shows all four.\n"
    "  --card N     only this card; a simulated card has its node's number\n"
    "  --job PID    only the simulated job whose PE 0 is this process\n"
    "  -h, --help   print this text\n"
    "  --version    print the version\n";

struct survey {
    int card, job; /* or ANY */
    unsigned sections;
    int cards_found; /* the most in one place */
    bool has_shown, has_failed;
};

static int number_for(const char *option)
{
    int number;
    struct strata_text text = strata_text_trim(strata_text_of(optarg));
    if (!strata_text_to_int(text, INT_MAX, &number))
        strata_die(STRATA_EXIT_USAGE, "%s takes a whole number, not '%.*s'", option,
                   STRATA_QUOTE(text));
    return number;
}

static unsigned section_named(const char *word)
{
    static const char *const names[] = {"config", "queues", "channels", "counters"};
    for (size_t i = 0; i < STRATA_COUNT(names); i++)
        if (strata_text_is(strata_text_of(word), names[i])) return 1U << i;
    strata_die(STRATA_EXIT_USAGE,
               "there is no part '%.60s'; choose from config, queues, channels and counters", word);
}

static struct survey read_options(int count, char **arguments)
{
    static const struct option options[] = {{"card", required_argument, NULL, 'c'},
                                            {"job", required_argument, NULL, 'j'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    struct survey survey = {.card = ANY, .job = ANY};
    for (int option; (option = getopt_long(count, arguments, ":h", options, NULL)) != -1;) {
        if (option == 'c') {
            survey.card = number_for("--card");
        } else if (option == 'j') {
            survey.job = number_for("--job");
        } else if (option == 'h' || option == 'v') {
            fputs(option == 'h' ? usage : "oshnic (" PACKAGE_NAME ") " PACKAGE_VERSION "\n",
                  stdout);
            strata_exit_after_printing();
        } else {
            strata_die(STRATA_EXIT_USAGE, "'%.60s' %s; see oshnic --help", arguments[optind - 1],
                       option == ':' ? "needs a number" : "is not an option");
        }
    }
    for (int i = optind; i < count; i++)
        survey.sections |= section_named(arguments[i]);
    if (survey.sections == 0) survey.sections = ~0U;
    return survey;
}

/* `simulator` is NULL for a real card. */
static bool show_card(const struct survey *survey, const char *simulator, int card,
                      struct strata_fpga_counters *counters, struct strata_reason *why)
{
    struct strata_fpga_device *device = simulator ? strata_sim_observe(simulator, card, NULL, why)
                                                  : strata_fpga_pci_open(card, why);
    if (!device) return false;
    int error = strata_nic_show(device, survey->sections, counters);
    if (error != 0)
        strata_refuse(why, "%s does not answer (%s)", device->info.name, strerror(error));
    device->ops->close(device);
    return error == 0;
}

static void show_cards(struct survey *survey, const char *simulator, int job, int cards)
{
    if (cards > survey->cards_found) survey->cards_found = cards;
    int first = survey->card == ANY ? 0 : survey->card, count = survey->card == ANY ? cards : 1;
    if (first >= cards) return;
    if (survey->has_shown) putchar('\n');
    survey->has_shown = true;
    if (simulator) printf("job %d: %d simulated cards\n", job, cards);

    struct strata_fpga_counters *counters = strata_allocate((size_t)count, sizeof *counters);
    struct strata_reason why;
    bool has_all = true;
    for (int i = 0; has_all && i < count; i++)
        has_all = show_card(survey, simulator, first + i, &counters[i], &why);
    if (!has_all) {
        fflush(stdout);
        fprintf(stderr, "oshnic: %s\n", why.text);
        survey->has_failed = true;
    } else if (survey->sections & STRATA_SHOW_COUNTERS) {
        strata_fpga_print_counters(stdout, counters, first, count, true);
    }
    free(counters);
}

static char delay_note[160];

static void note_delay(int signal)
{
    (void)signal;
    (void)!write(STDERR_FILENO, delay_note, strlen(delay_note));
}

/* A stopped simulator cannot be told from a busy one, so this says why it waits, and waits on. */
static struct strata_fpga_device *observe_first_card(const char *simulator, int job, int *cards)
{
    snprintf(delay_note, sizeof delay_note,
             "oshnic: waiting for job %d, whose simulator is stopped or busy; continue that job, "
             "or choose another with --job\n",
             job);
    signal(SIGALRM, note_delay);
    alarm(PATIENCE_SECONDS);
    struct strata_reason ended_or_not_ours;
    struct strata_fpga_device *first = strata_sim_observe(simulator, 0, cards, &ended_or_not_ours);
    alarm(0);
    return first;
}

static void show_job(const char *simulator, int job, void *argument)
{
    struct survey *survey = argument;
    if (survey->job != ANY && survey->job != job) return;
    int cards;
    struct strata_fpga_device *first = observe_first_card(simulator, job, &cards);
    if (!first) return;
    first->ops->close(first);
    show_cards(survey, simulator, job, cards);
}

int main(int count, char **arguments)
{
    struct survey survey = read_options(count, arguments);
    if (survey.job == ANY) show_cards(&survey, NULL, ANY, strata_fpga_pci_count());
    strata_sim_each(show_job, &survey);

    if (survey.has_failed) return STRATA_EXIT_FAILURE;
    if (survey.has_shown) strata_exit_after_printing();
    if (survey.cards_found > 0)
        strata_die(STRATA_EXIT_FAILURE, "there is no card %d; choose one from 0 to %d", survey.card,
                   survey.cards_found - 1);
    if (survey.job != ANY)
        strata_die(STRATA_EXIT_FAILURE,
                   "process %d is not PE 0 of a simulated job of yours; leave out --job",
                   survey.job);
    strata_die(STRATA_EXIT_FAILURE,
               "this machine has no card, and you have no simulated job running; start one "
               "with oshrun --transport fpga");
}
