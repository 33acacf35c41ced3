/* The results, for people to read. */
#include "report.h"
#include "judge.h"
#include "roster.h"

#include <math.h>
#include <stdlib.h>

static void print_title(struct page page, const char *title)
{
    fprintf(page.file, page.markdown ? "\n### %s\n\n" : "\n%s\n", title);
}

void print_heading(struct page page, const struct results *results)
{
    fprintf(page.file,
            "Machine: %s; a wake-up takes %s ns.\nBuilt with: %s.\n"
            "Figures are medians of interleaved rounds; less is better. CPU is ns per operation, "
            "over all threads.\nA ratio above 1x means better than the rival. The classic pool's "
            "rivals are those that keep order.\n",
            results->machine, format_figure(results->wake_up).text, results->software);
}

static void add_figure(struct table *table, double value, bool shown)
{
    add_text(table, "%s", shown ? format_figure(value).text : "");
}

#define FIGURE_HEADINGS ">median", ">range", ">CPU", ">p99", ">p99.9", ">vs mutex", ">vs best"

static void add_figures(struct table *table, const struct row *row)
{
    add_figure(table, row->median, true);
    if (row->rounds > 1)
        add_text(table, "%s-%s", format_figure(row->low).text, format_figure(row->high).text);
    else
        add_figure(table, 0, false);
    add_figure(table, row->cpu, row->unit[0] == 'n'); /* only beside a time in ns */
    add_figure(table, row->p99, row->p99 > 0);
    add_figure(table, row->p999, row->p999 > 0);
    add_text(table, "%s", format_ratio(row->vs_mutex).text);
    add_text(table, "%s", format_ratio(row->vs_best).text);
}

#define VERDICT_HEADINGS "best peer", "verdict", "target"

static void add_verdict(struct table *table, const struct row *row)
{
    add_text(table, "%s", is_ours(row->contestant) ? row->best_peer : "");
    add_text(table, "%s", row->verdict);
    add_text(table, "%s", row->target);
}

bool deserves_table(struct rows cell)
{
    return !same(cell.first->part, "sweep") && !same(cell.first->part, "calls");
}

void print_cell(struct page page, struct rows cell)
{
    static const char *const headings[] = {"contestant", FIGURE_HEADINGS, VERDICT_HEADINGS, NULL};
    struct table table = {.headings = headings};
    const struct row *first = cell.first;
    char title[6 * TEXT_SIZE];

    SET_TEXT(title, "%s (%s)%s%s; %s", first->workload, first->settings, *first->about ? ": " : "",
             first->about, first->unit);
    print_title(page, title);
    for (const struct row *row = first; row < first + cell.count; row++) {
        add_text(&table, "%s", row->contestant);
        add_figures(&table, row);
        add_verdict(&table, row);
    }
    print_table(page, &table);
    if (first->line_trip > 0 && !page.markdown)
        fprintf(page.file, "  (cache-line round trip: %.0f ns)\n", first->line_trip);
}

static int by_ratio_to_best(const void *left, const void *right)
{
    double a = ((const struct row *)left)->vs_best;
    double b = ((const struct row *)right)->vs_best;

    a = a > 0 ? a : INFINITY;
    b = b > 0 ? b : INFINITY;
    return (a > b) - (a < b);
}

static void print_part(struct page page, struct rows ours)
{
    static const char *const headings[] = {"workload",      "settings",       "pool", "unit",
                                           FIGURE_HEADINGS, VERDICT_HEADINGS, NULL};
    struct table table = {.headings = headings};
    bool ranked = same(ours.first->part, "sweep");
    char title[2 * TEXT_SIZE];

    if (ranked)
        qsort(ours.first, ours.count, sizeof *ours.first, by_ratio_to_best);
    SET_TEXT(title, "Summary of %s%s", ours.first->part, ranked ? ", worst first" : "");
    print_title(page, title);
    for (const struct row *row = ours.first; row < ours.first + ours.count; row++) {
        bool repeated = !ranked && row > ours.first && row->cell == row[-1].cell;

        add_text(&table, "%s", repeated ? "" : row->workload);
        add_text(&table, "%s", repeated ? "" : row->settings);
        add_text(&table, "%s", row->contestant);
        add_text(&table, "%s", repeated ? "" : row->unit);
        add_figures(&table, row);
        add_verdict(&table, row);
    }
    print_table(page, &table);
}

static void print_totals(struct page page, const struct results *results)
{
    size_t targets = 0;
    size_t met = 0;
    double fastest = INFINITY;
    double slowest = 0;

    for (const struct row *row = results->rows; row < results->rows + results->count; row++) {
        targets += *row->verdict != '\0';
        met += same(row->verdict, "met");
        fastest = fmin(fastest, row->line_trip);
        slowest = fmax(slowest, row->line_trip);
    }
    if (targets > 0)
        fprintf(page.file, "\nTargets met: %zu of %zu.", met, targets);
    if (slowest > 0)
        fprintf(page.file, "\nA cache line's round trip between two CPUs took %.0f to %.0f ns.",
                fastest, slowest);
    fputc('\n', page.file);
}

void print_summary(struct page page, const struct results *results)
{
    struct rows ours = {.first = allocate(results->count, sizeof *ours.first)};

    for (size_t i = 0; i < results->count; i++) {
        const struct row *row = &results->rows[i];
        bool part_ends = i + 1 == results->count || !same(row->part, row[1].part);

        if (is_ours(row->contestant))
            ours.first[ours.count++] = *row;
        if (part_ends && ours.count > 0) {
            print_part(page, ours);
            ours.count = 0;
        }
    }
    free(ours.first);
    print_totals(page, results);
}

static const struct row *find_twin(const struct results *results, const struct row *row)
{
    for (const struct row *twin = results->rows; twin < results->rows + results->count; twin++)
        if (same(twin->workload, row->workload) && same(twin->settings, row->settings) &&
            same(twin->contestant, row->contestant))
            return twin;
    return NULL;
}

size_t print_comparison(struct page page, const struct results *before, const struct results *after)
{
    static const char *const headings[] = {"workload", "settings",  "pool",   ">before",
                                           ">now",     ">speed-up", "change", NULL};
    static const char *const changes[] = {
        [UNCHANGED] = "",
        [IMPROVED] = "better",
        [WORSENED] = "REGRESSION",
        [UNCLEAR] = "unclear: the cache-line trip changed too",
    };
    struct table table = {.headings = headings};
    size_t compared = 0;
    size_t regressions = 0;

    for (const struct row *row = after->rows; row < after->rows + after->count; row++) {
        const struct row *twin = is_ours(row->contestant) ? find_twin(before, row) : NULL;

        if (!twin)
            continue;
        compared++;
        regressions += judge_change(twin, row) == WORSENED;
        add_text(&table, "%s", row->workload);
        add_text(&table, "%s", row->settings);
        add_text(&table, "%s", row->contestant);
        add_figure(&table, twin->median, true);
        add_figure(&table, row->median, true);
        add_text(&table, "%s", format_ratio(row->median > 0 ? twin->median / row->median : 0).text);
        add_text(&table, "%s", changes[judge_change(twin, row)]);
    }
    REQUIRE(compared > 0, "the two runs have no figure of filch's in common");
    print_title(page, "Against the saved run");
    print_table(page, &table);
    if (!same(before->machine, after->machine))
        fprintf(page.file, "The saved run is from another machine: %s.\n", before->machine);
    fprintf(page.file, "Regressions beyond the noise: %zu of %zu.\n", regressions, compared);
    return regressions;
}
