/* filch-perf: measures the cells asked for, or loads saved results, and reports them. */
#include "judge.h"
#include "machine.h"
#include "measure.h"
#include "report.h"

#include <filch/filch.h>

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool measure_plan(struct page screen, const struct plan *plan, const struct options *options,
                         struct results *results)
{
    bool all_well = true;

    describe_machine(results->machine, sizeof results->machine);
    SET_TEXT(results->software, "%s", SOFTWARE);
    results->wake_up = probe_wake_up();
    print_heading(screen, results);
    for (size_t i = 0; i < plan->count; i++) {
        size_t first = results->count;

        fflush(screen.file);
        all_well &= measure_cell(plan, i, options, results);
        if (results->count == first)
            continue;
        struct rows cell = cell_at(results, first);
        judge_cell(&plan->cells[i], cell, results->wake_up);
        if (options->verbose || deserves_table(cell) || plan->count == 1)
            print_cell(screen, cell);
    }
    REQUIRE(results->count > 0, "nothing was measured: no contestant played any workload chosen");
    return all_well;
}

static void print_cells(struct page page, const struct results *results, bool all)
{
    for (size_t i = 0; i < results->count; i += cell_at(results, i).count)
        if (all || deserves_table(cell_at(results, i)))
            print_cell(page, cell_at(results, i));
}

static void write_markdown(FILE *file, const struct results *results)
{
    struct page page = {.file = file, .markdown = true};

    print_heading(page, results);
    print_summary(page, results);
    print_cells(page, results, false);
}

static FILE *open_output(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);

    REQUIRE(file, "cannot write %s: %s", path, strerror(errno));
    return file;
}

static void save(const char *path, void (*format)(FILE *, const struct results *),
                 const struct results *results)
{
    if (!path)
        return;
    FILE *file = open_output(path, "we");
    format(file, results);
    REQUIRE(!ferror(file) && fclose(file) == 0, "cannot write %s: %s", path, strerror(errno));
}

/* A mistyped path should not cost a whole run. */
static void check_outputs(const struct options *options)
{
    const char *paths[] = {options->json, options->csv, options->markdown};

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i])
            fclose(open_output(paths[i], "ae"));
    REQUIRE(!options->charts || mkdir(options->charts, 0777) == 0 || errno == EEXIST,
            "cannot make %s: %s", options->charts, strerror(errno));
}

/* Leaves this process in the folder. */
static void draw_charts(const char *folder, const struct results *results)
{
    char *command[] = {"gnuplot", (char *)support_file("charts.gp"), NULL};
    pid_t gnuplot;
    int status;

    REQUIRE(chdir(folder) == 0, "cannot enter %s: %s", folder, strerror(errno));
    save("figures.csv", write_csv, results);
    fflush(stdout);
    REQUIRE(posix_spawnp(&gnuplot, command[0], NULL, NULL, command, environ) == 0,
            "charts need gnuplot (the package gnuplot-nox)");
    REQUIRE(waitpid(gnuplot, &status, 0) == gnuplot && status == 0, "gnuplot failed");
}

int main(int argc, char **argv)
{
    static struct plan plan;
    static struct results results;
    static struct results saved;
    struct page screen = {.file = stdout};
    bool all_well = true;

    plan_everything(&plan, (size_t)filch_cpu_count());
    struct options options = read_options(argc, argv, &plan);
    if (options.compare)
        read_json(options.compare, &saved);
    if (options.load)
        read_json(options.load, &results);
    check_outputs(&options);

    if (options.load) {
        print_heading(screen, &results);
        print_cells(screen, &results, options.verbose);
    } else {
        signal(SIGPIPE, SIG_IGN); /* a runner that dies is reported, and the rest go on */
        all_well = measure_plan(screen, &plan, &options, &results);
    }
    print_summary(screen, &results);
    save(options.json, write_json, &results);
    save(options.csv, write_csv, &results);
    save(options.markdown, write_markdown, &results);
    if (options.charts)
        draw_charts(options.charts, &results);
    bool regressed = options.compare && print_comparison(screen, &saved, &results) > 0;

    REQUIRE(all_well, "some workloads failed; see the lines that start with FAILED");
    return regressed ? REGRESSED : EXIT_SUCCESS;
}
