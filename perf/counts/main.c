/* filch-counts: reads the command line, counts every path, and prints the report. */
#include "perf/counts/report.h"
#include "perf/driver/machine.h"

#include <getopt.h>
#include <stdlib.h>

enum {
    BAD_USAGE = 2,
    SMOKE_SIZE = 2000
};

static const char usage[] =
    "Usage: filch-counts [OPTION...]\n"
    "Counts the shared writes, fences, steals and system calls of each path through filch, and\n"
    "predicts each path's ceiling on 8 and 64 cores.\n"
    "\n"
    "      --transfer NS  a cache line's time from one CPU to another (default: measure it)\n"
    "      --markdown     print the tables as Markdown\n"
    "      --smoke        only check that each path works, at a tiny size\n"
    "  -h, --help         show this\n";

struct request {
    size_t transfer_time; /* 0: measure it */
    bool markdown, smoke;
};

__attribute__((noreturn)) static void refuse(const char *complaint, const char *word)
{
    fprintf(stderr, "filch-counts: %s '%s'; see --help\n", complaint, word);
    exit(BAD_USAGE);
}

static struct request read_request(int argc, char **argv)
{
    static const struct option options[] = {{"transfer", required_argument, NULL, 't'},
                                            {"markdown", no_argument, NULL, 'm'},
                                            {"smoke", no_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct request request = {0};

    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        if (option == '?')
            exit(BAD_USAGE); /* getopt_long has said why */
        if (option == 'h') {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        }
        if (option == 't' &&
            !(parse_count(optarg, &request.transfer_time) && request.transfer_time))
            refuse("--transfer takes a whole number of ns above 0, not", optarg);
        request.markdown |= option == 'm';
        request.smoke |= option == 's';
    }
    if (optind < argc)
        refuse("unexpected argument", argv[optind]);
    return request;
}

static struct transfer find_transfer(size_t given)
{
    if (given)
        return (struct transfer){.time = (double)given};
    double trip = probe_line_trip();
    REQUIRE(trip > 0, "one CPU cannot measure a cache line's transfer; give --transfer NS");
    return (struct transfer){.time = trip / 2, .measured = true};
}

int main(int argc, char **argv)
{
    static const size_t workers[POOL_SIZES] = {[WITH_2] = 2, [WITH_8] = 8, [WITH_64] = 64};
    struct request request = read_request(argc, argv);
    struct transfer transfer = find_transfer(request.transfer_time);
    struct finding *findings = allocate(path_count, sizeof *findings);
    struct page page = {stdout, request.markdown};

    for (size_t i = 0; i < path_count; i++) {
        findings[i].path = paths[i].name;
        for (int size = 0; size < POOL_SIZES; size++)
            findings[i].runs[size] =
                count_path(&paths[i], workers[size], request.smoke ? SMOKE_SIZE : paths[i].size);
    }
    print_counts(page, findings, path_count);
    print_ceilings(page, findings, path_count, transfer);
    free(findings);
    return 0;
}
