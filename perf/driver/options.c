/* Reads the command line. */
#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: filch-perf [OPTION...] [WORKLOAD or PART...]\n"
    "Times filch against other thread pools. With no names, it runs the part called core.\n"
    "\n"
    "  -a, --all             run every part\n"
    "  -c, --contestants A,B time only these\n"
    "  -w, --workers N       threads in each pool (default: one per CPU)\n"
    "  -p, --producers N     threads that submit, in workloads that can have several\n"
    "  -s, --size N          operations in a round (default: as many as take about 30 ms)\n"
    "  -r, --rounds N        timed rounds for each contestant (default: 7 in core, else 5)\n"
    "      --static          time the static library too; perf/run builds it\n"
    "      --smoke           only check that each workload works, at a tiny size\n"
    "  -v, --verbose         show every table, and the command that starts each runner\n"
    "\n"
    "      --json FILE       save the results\n"
    "      --csv FILE        write them for a spreadsheet\n"
    "      --markdown FILE   write them as Markdown tables\n"
    "      --charts FOLDER   draw them as SVG charts, with gnuplot\n"
    "      --compare FILE    compare filch's figures with saved results\n"
    "      --load FILE       take saved results instead of measuring\n"
    "  -h, --help            show this\n"
    "\n"
    "Exit status: 1 if a workload failed, 2 for a bad command line, 3 if --compare found a\n"
    "regression, else 0, whether or not targets were met.\n";

/* What only the choice of cells and contestants needs. */
struct request {
    bool all, with_static;
    const char *contestants;
    size_t workers, producers, size;
    char **names; /* NULL ends them */
};

__attribute__((noreturn)) static void refuse(const char *complaint, const char *word)
{
    fprintf(stderr, "filch-perf: %s '%s'; see --help\n", complaint, word);
    exit(BAD_USAGE);
}

__attribute__((noreturn)) static void show_help(const struct plan *plan)
{
    fputs(usage, stdout);
    for (const struct cell *cell = plan->cells; cell < plan->cells + plan->count; cell++) {
        bool first = cell == plan->cells;

        if (first || !same(cell->part, cell[-1].part))
            printf("\nPart %s:\n", cell->part);
        if (first || !same(cell->name, cell[-1].name))
            printf("  %-*s%s\n", cell->about ? 16 : 0, cell->name, cell->about ? cell->about : "");
    }
    printf("\nContestants:\n");
    for (const struct entrant *entrant = roster; entrant->name; entrant++)
        printf("  %-16s%s\n", entrant->name, entrant->about);
    exit(EXIT_SUCCESS);
}

static size_t count_up_to(size_t most)
{
    char complaint[64];
    size_t count;

    snprintf(complaint, sizeof complaint, "expected a number from 1 to %zu, not", most);
    if (!parse_count(optarg, &count) || count < 1 || count > most)
        refuse(complaint, optarg);
    return count;
}

static bool answers_to(const struct cell *cell, const char *name)
{
    return same(cell->name, name) || same(cell->part, name);
}

static void check_names(const struct request *request, const struct plan *plan)
{
    for (char **name = request->names; *name; name++) {
        size_t i = 0;

        while (i < plan->count && !answers_to(&plan->cells[i], *name))
            i++;
        if (i == plan->count)
            refuse("there is no workload or part called", *name);
    }
    for (const char *rest = request->contestants; rest; rest = strchr(rest, ',')) {
        char name[32];

        rest += *rest == ',';
        snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, ","), rest);
        if (!find_entrant(name))
            refuse("there is no contestant called", name);
    }
}

static bool is_wanted(const struct cell *cell, const struct request *request)
{
    for (char **name = request->names; *name; name++)
        if (answers_to(cell, *name))
            return true;
    return request->all || (!request->names[0] && same(cell->part, "core"));
}

/* Targets hold only for a cell's own settings. */
static void override(struct cell *cell, size_t *setting, size_t value)
{
    if (value == 0 || value == *setting)
        return;
    *setting = value;
    memset(cell->targets, 0, sizeof cell->targets);
}

static void apply_settings(struct cell *cell, const struct request *request)
{
    override(cell, &cell->settings.workers, request->workers);
    if (same(cell->workload, "execute"))
        override(cell, &cell->settings.producers, request->producers);
    override(cell, &cell->size, request->size);
    if (request->size && cell->sizing == FIT_ROUND)
        cell->sizing = EXACT;
}

static void shrink_for_smoke(struct cell *cell)
{
    override(cell, &cell->size, cell->size / 400 + 6);
    cell->sizing = ONCE;
}

/* Overrides can make two cells alike. A smoke test needs each workload just once. */
static bool repeats(const struct cell *cell, const struct cell *earlier, bool smoke)
{
    const struct settings *a = &cell->settings;
    const struct settings *b = &earlier->settings;

    if (smoke)
        return same(cell->workload, earlier->workload) && !a->capacity == !b->capacity;
    return same(cell->name, earlier->name) && a->workers == b->workers &&
           a->producers == b->producers && a->capacity == b->capacity && a->burst == b->burst &&
           a->gap == b->gap && a->task == b->task && cell->size == earlier->size;
}

static void choose_cells(struct plan *plan, const struct request *request, bool smoke)
{
    size_t chosen = 0;

    for (size_t i = 0; i < plan->count; i++) {
        struct cell cell = plan->cells[i];
        bool wanted = is_wanted(&cell, request);

        apply_settings(&cell, request);
        if (smoke)
            shrink_for_smoke(&cell);
        for (size_t earlier = 0; earlier < chosen; earlier++)
            wanted = wanted && !repeats(&cell, &plan->cells[earlier], smoke);
        if (wanted)
            plan->cells[chosen++] = cell;
    }
    plan->count = chosen;
}

static void choose_entrants(const struct entrant **chosen, const struct request *request)
{
    for (const struct entrant *entrant = roster; entrant->name; entrant++) {
        if (request->contestants ? !is_listed(entrant->name, request->contestants)
                                 : entrant->on_request && !request->with_static)
            continue;
        if (access(support_file(entrant->runner), X_OK) == 0)
            *chosen++ = entrant;
        else if (entrant->package)
            printf("Skipping %s, which perf/run --all builds with %s.\n", entrant->name,
                   entrant->package);
        else if (entrant->on_request)
            printf("Skipping %s, which perf/run --static builds.\n", entrant->name);
        else
            die("%s is missing", support_file(entrant->runner));
    }
}

struct options read_options(int argc, char **argv, struct plan *plan)
{
    /* clang-format off */
    static const struct option known[] = {
        {"all", no_argument, NULL, 'a'},            {"contestants", required_argument, NULL, 'c'},
        {"workers", required_argument, NULL, 'w'},  {"producers", required_argument, NULL, 'p'},
        {"size", required_argument, NULL, 's'},     {"rounds", required_argument, NULL, 'r'},
        {"static", no_argument, NULL, 'S'},         {"smoke", no_argument, NULL, 'K'},
        {"verbose", no_argument, NULL, 'v'},        {"json", required_argument, NULL, 'J'},
        {"csv", required_argument, NULL, 'V'},      {"markdown", required_argument, NULL, 'M'},
        {"charts", required_argument, NULL, 'G'},   {"compare", required_argument, NULL, 'C'},
        {"load", required_argument, NULL, 'L'},     {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {0};
    struct request request = {0};

    for (int code; (code = getopt_long(argc, argv, "ac:w:p:s:r:vh", known, NULL)) != -1;) {
        switch (code) {
        case 'a': request.all = request.with_static = true; break;
        case 'c': request.contestants = optarg; break;
        case 'w': request.workers = count_up_to(1024); break;
        case 'p': request.producers = count_up_to(1024); break;
        case 's': request.size = count_up_to(1000000000); break;
        case 'r': options.rounds = count_up_to(1000); break;
        case 'S': request.with_static = true; break;
        case 'K': options.smoke = true; break;
        case 'v': options.verbose = true; break;
        case 'J': options.json = optarg; break;
        case 'V': options.csv = optarg; break;
        case 'M': options.markdown = optarg; break;
        case 'G': options.charts = optarg; break;
        case 'C': options.compare = optarg; break;
        case 'L': options.load = optarg; break;
        case 'h': show_help(plan);
        default: exit(BAD_USAGE); /* getopt has said why */
        }
    }
    /* clang-format on */
    request.names = argv + optind;
    check_names(&request, plan);
    choose_cells(plan, &request, options.smoke);
    if (!options.load)
        choose_entrants(options.entrants, &request);
    return options;
}
