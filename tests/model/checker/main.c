/* tests/model/checker/main.c: filch-model, which runs the scenarios. */
#include "tests/model/checker/checker.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: filch-model [OPTION...] [SCENARIO...]\n"
    "Runs the scenarios by turns; by default, all that have no planted fault.\n"
    "  --runs N         runs of each scenario (1000)\n"
    "  --seed N         the seed of the first run (1)\n"
    "  --focus SITE     try hardest around this FILE:LINE:OBJECT\n"
    "  --weaken ORDER   give the site in focus this order; relaxed removes a fence\n"
    "  --sites          afterwards, list each site and how often it ran\n"
    "  --list           list the scenarios\n";

enum {
    MOST_SCENARIOS = 64,
    BAD_USAGE = 2
};

extern struct model_site *__start_model_sites[], *__stop_model_sites[];
extern const struct model_scenario *__start_model_scenarios[], *__stop_model_scenarios[];

static const struct model_scenario *chosen[MOST_SCENARIOS];
static size_t chosen_count;
static uint64_t runs = 1000;
static uint64_t first_seed = 1;
static uint64_t runs_begun;

static _Noreturn void refuse(const char *problem, const char *text)
{
    fprintf(stderr, "filch-model: %s '%s'\n%s", problem, text, usage);
    exit(BAD_USAGE);
}

static uint64_t parse_count(const char *text)
{
    char *end;
    long long count = strtoll(text, &end, 10);
    if (*end || count < 1)
        refuse("expected a positive number, not", text);
    return (uint64_t)count;
}

/* A NULL name stands for all sound scenarios. */
static void choose(const char *name)
{
    size_t before = chosen_count;
    for (const struct model_scenario **s = __start_model_scenarios; s < __stop_model_scenarios;
         s++) {
        if (name ? strcmp((*s)->name, name) != 0 : (*s)->must_fail)
            continue;
        if (chosen_count == MOST_SCENARIOS)
            refuse("too many scenarios at", (*s)->name);
        chosen[chosen_count++] = *s;
    }
    if (chosen_count == before)
        refuse("there is no scenario", name ? name : "");
}

static void focus_on(const char *name, const char *order)
{
    if (order && model_order_named(order) < 0)
        refuse("there is no order", order);
    bool found = false;
    for (struct model_site **site = __start_model_sites; site < __stop_model_sites; site++) {
        char its_name[512];
        snprintf(its_name, sizeof its_name, "%s:%d:%s", (*site)->file, (*site)->line,
                 (*site)->object);
        if (strcmp(name, its_name) != 0 || (*site)->order == MODEL_RELAXED)
            continue;
        found = (*site)->in_focus = true;
        if (order)
            (*site)->order = (enum model_order)model_order_named(order);
    }
    if (!found)
        refuse("there is no ordered operation at", name);
}

static void list_scenarios(void)
{
    for (const struct model_scenario **s = __start_model_scenarios; s < __stop_model_scenarios; s++)
        printf("%s\t%s\n", (*s)->name, (*s)->must_fail ? "faulty" : "sound");
}

static void list_sites(void)
{
    for (struct model_site **site = __start_model_sites; site < __stop_model_sites; site++) {
        model_print_site(*site);
        printf("\t%" PRIu64 "\n", (*site)->uses);
    }
}

static bool begin_run(void)
{
    const struct model_scenario *scenario = chosen[runs_begun % chosen_count];
    uint64_t seed = first_seed + runs_begun / chosen_count;
    model_report_reset(scenario->name, seed);
    model_scheduler_reset(seed, scenario->run);
    model_memory_reset();
    model_fences_reset();
    model_host_reset();
    return ++runs_begun / chosen_count < runs;
}

/* Only the code under test faults, never the C library, so it is safe to print. */
static void report_crash(int number)
{
    model_fail("crashed: %s", strsignal(number));
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"runs", required_argument, NULL, 'r'},  {"seed", required_argument, NULL, 's'},
        {"focus", required_argument, NULL, 'f'}, {"weaken", required_argument, NULL, 'w'},
        {"sites", no_argument, NULL, 'S'},       {"list", no_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},        {NULL, 0, NULL, 0}};
    const char *focus = NULL;
    const char *order = NULL;
    bool lists_sites = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'r':
            runs = parse_count(optarg);
            break;
        case 's':
            first_seed = parse_count(optarg);
            break;
        case 'f':
            focus = optarg;
            break;
        case 'w':
            order = optarg;
            break;
        case 'S':
            lists_sites = true;
            break;
        case 'l':
            list_scenarios();
            return 0;
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? 0 : BAD_USAGE;
        }
    }
    if (focus || order)
        focus_on(focus ? focus : "", order);
    do {
        choose(argv[optind]);
    } while (++optind < argc);

    struct sigaction on_crash = {.sa_handler = report_crash};
    sigaction(SIGSEGV, &on_crash, NULL);
    sigaction(SIGBUS, &on_crash, NULL);
    relacy_simulate(&(struct relacy_driver){begin_run, model_run_fiber, model_reads_older});
    if (lists_sites)
        list_sites();
    else
        printf("passed: %" PRIu64 " runs of each of %zu scenarios\n", runs, chosen_count);
    return 0;
}
