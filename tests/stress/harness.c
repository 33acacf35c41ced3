/* Options, seeds and the watchdog of the stress programs. */
#include "stress/harness.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    WATCHDOG_SECONDS = 2 * PATIENCE / FILCH_SECONDS
};

/* SplitMix64, by Steele, Lea and Flood. */
static uint64_t rng_next(struct rng *rng)
{
    uint64_t bits = rng->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

int rng_below(struct rng *rng, int limit)
{
    return (int)(rng_next(rng) % (uint64_t)limit);
}

bool rng_one_in(struct rng *rng, int chances)
{
    return rng_below(rng, chances) == 0;
}

struct rng rng_split(struct rng *rng)
{
    return (struct rng){rng_next(rng)};
}

filch_scheduling rng_scheduling(struct rng *rng)
{
    return rng_one_in(rng, 2) ? FILCH_FIFO : FILCH_STEALING;
}

int64_t rng_time(struct rng *rng, int64_t limit)
{
    int64_t scale = (limit >> rng_below(rng, 12)) + 1;
    return (int64_t)(rng_next(rng) % (uint64_t)scale);
}

void jitter(struct rng *rng, int64_t limit)
{
    int64_t time = rng_time(rng, limit);
    if (time > 200 * FILCH_MICROSECONDS)
        sleep_for(time);
    else
        spin_for(time);
}

static void *hand_main(void *arg)
{
    struct hand *hand = arg;
    hand->work(hand->ctx, &hand->rng);
    return NULL;
}

void crew_start(struct crew *crew, int size, struct rng *rng,
                void (*work)(void *ctx, struct rng *rng), void *ctx)
{
    REQUIRE(size <= MAX_CREW);
    crew->size = size;
    for (struct hand *hand = crew->hands; hand < crew->hands + size; hand++) {
        *hand = (struct hand){.rng = rng_split(rng), .work = work, .ctx = ctx};
        background_start(&hand->call, hand_main, hand);
    }
}

void crew_join(struct crew *crew)
{
    for (int i = 0; i < crew->size; i++)
        background_join(&crew->hands[i].call);
}

struct options {
    uint64_t seed;
    double seconds;
};

static char how_to_repeat[256];

/* Catches failed checks, sanitizers that abort, and the watchdog's alarm. */
static void report_and_die(int signal_number)
{
    (void)!write(STDERR_FILENO, how_to_repeat, strlen(how_to_repeat));
    (void)raise(signal_number);
}

static void run_scenario(const struct scenario *scenario, struct options options)
{
    (void)printf("%s, from seed %" PRIu64 ": ", scenario->name, options.seed);
    (void)fflush(stdout);
    int64_t start = filch_now();
    uint64_t seed = options.seed;
    do {
        (void)snprintf(how_to_repeat, sizeof how_to_repeat,
                       "failed or hung; repeat with: --seed %" PRIu64 " %s\n", seed,
                       scenario->name);
        alarm(WATCHDOG_SECONDS);
        scenario->round(&(struct rng){seed++});
    } while ((double)(filch_now() - start) < options.seconds * FILCH_SECONDS);
    alarm(0);
    (void)printf("%" PRIu64 " rounds\n", seed - options.seed);
}

/* Text that is NULL leaves the option as it is. */
static bool set_option(struct options *options, int name, const char *text)
{
    if (!text)
        return true;
    char *end = NULL;
    if (name == 's')
        options->seed = strtoull(text, &end, 10);
    else
        options->seconds = strtod(text, &end);
    return end != text && *end == '\0';
}

static bool read_options(struct options *options, int argc, char **argv)
{
    static const struct option known[] = {
        {"seed", required_argument, NULL, 's'}, {"seconds", required_argument, NULL, 't'}, {0}};
    bool valid = set_option(options, 's', getenv("FILCH_STRESS_SEED")) &&
                 set_option(options, 't', getenv("FILCH_STRESS_SECONDS"));
    for (int name = 0; valid && (name = getopt_long(argc, argv, "", known, NULL)) != -1;)
        valid = name != '?' && set_option(options, name, optarg);
    return valid;
}

static int usage(const char *program, const struct scenario *scenarios, size_t count)
{
    (void)fprintf(stderr, "usage: %s [--seed N] [--seconds S] [SCENARIO...]\n", program);
    for (size_t i = 0; i < count; i++)
        (void)fprintf(stderr, "  %s\n", scenarios[i].name);
    return 2;
}

int stress_main(int argc, char **argv, const struct scenario *scenarios, size_t count)
{
    struct options options = {.seed = (uint64_t)filch_now(), .seconds = 0.5};
    if (!read_options(&options, argc, argv))
        return usage(argv[0], scenarios, count);

    const struct sigaction report = {.sa_handler = report_and_die, .sa_flags = SA_RESETHAND};
    REQUIRE_EQ(sigaction(SIGABRT, &report, NULL), 0);
    REQUIRE_EQ(sigaction(SIGALRM, &report, NULL), 0);

    for (size_t i = 0; optind == argc && i < count; i++)
        run_scenario(&scenarios[i], options);
    for (int arg = optind; arg < argc; arg++) {
        size_t i = 0;
        while (i < count && strcmp(scenarios[i].name, argv[arg]) != 0)
            i++;
        if (i == count)
            return usage(argv[0], scenarios, count);
        run_scenario(&scenarios[i], options);
    }
    return 0;
}
