/* The property test: rounds of random calls, on random pools, from several threads.
 *
 *     property [--tasks N] [--seed N] [--seconds S] [SCENARIO...]
 *
 * --tasks comes first, and adds floods at the end until N tasks have been submitted in all. The
 * other options are those of stress/harness.h, whose watchdog prints the seed of a round that
 * hangs.
 */
#include "property/rounds.h"
#include "property/shake.h"
#include "property/world.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum kind {
    MOVES,
    ORDER,
    FLOOD,
    KINDS
};

static struct {
    int64_t rounds, tasks;
} totals[KINDS];

struct game {
    struct world *world;
    int moves; /* for each driver */
    int64_t deadline;
    bool shuts_down;
};

static void drive(void *ctx, struct rng *rng)
{
    const struct game *game = ctx;
    bool pauses = rng_one_in(rng, 3); /* so that workers park and retire */
    for (int left = game->moves; left > 0 && filch_now() < game->deadline; left--) {
        if (game->shuts_down && rng_one_in(rng, game->moves))
            world_shut_down(game->world, rng);
        make_random_move(game->world, rng, 3, false);
        if (pauses)
            jitter(rng, FILCH_MILLISECONDS);
    }
}

/* With one move at a time, no later one can make up for a lost wake-up. */
static void drive_patiently(const struct game *game, struct rng *rng)
{
    while (filch_now() < game->deadline && PEEK(game->world->used) < MOST_TICKETS / 4) {
        make_random_move(game->world, rng, 1, false);
        world_rest(game->world);
        jitter(rng, 200 * FILCH_MICROSECONDS);
    }
}

static int64_t moves_round(struct rng *rng)
{
    filch_config config = random_config(rng);
    config.max_spare_threads = rng_below(rng, 4);
    struct game game = {.world = world_open(config, rng_one_in(rng, 3), false),
                        .moves = 2 << rng_below(rng, 8),
                        .deadline = filch_now() + ROUND_TIME,
                        .shuts_down = rng_one_in(rng, 3)};
    if (rng_one_in(rng, 6)) {
        drive_patiently(&game, rng);
        return world_close(game.world, rng);
    }
    struct crew crew;
    crew_start(&crew, 1 + rng_below(rng, MAX_CREW), rng, drive, &game);
    crew_join(&crew);
    if (!game.shuts_down && rng_one_in(rng, 2))
        world_rest(game.world);
    return world_close(game.world, rng);
}

static void play(enum kind kind, int period, struct rng *rng)
{
    static int64_t (*const rounds[])(struct rng *) = {moves_round, order_round, flood_round};
    shake_set(period, rng_split(rng).state);
    totals[kind].tasks += rounds[kind](rng);
    totals[kind].rounds++;
}

static void any_round(struct rng *rng)
{
    int choice = rng_below(rng, 32);
    if (choice < 2)
        play(FLOOD, choice ? 0 : 5000, rng);
    else
        play(choice < 6 ? ORDER : MOVES, rng_one_in(rng, 5) ? 0 : 8 << rng_below(rng, 8), rng);
}

static void calm_flood(struct rng *rng)
{
    play(FLOOD, 0, rng);
}

static int64_t all_tasks(void)
{
    return totals[MOVES].tasks + totals[ORDER].tasks + totals[FLOOD].tasks;
}

static void report(int64_t start)
{
    static const char *const names[] = {"random calls", "order and bound", "floods"};
    for (int kind = 0; kind < KINDS; kind++)
        (void)printf("%s: %" PRId64 " rounds, %" PRId64 " tasks\n", names[kind],
                     totals[kind].rounds, totals[kind].tasks);
    (void)printf("in all: %" PRId64 " tasks and %" PRIu64 " injected delays in %.0f s\n",
                 all_tasks(), shake_count(), (double)(filch_now() - start) / FILCH_SECONDS);
}

int main(int argc, char **argv)
{
    int64_t least_tasks = 0;
    if (argc > 1 && strcmp(argv[1], "--tasks") == 0) {
        char *end = NULL;
        least_tasks = argc > 2 ? strtoll(argv[2], &end, 10) : 0;
        if (least_tasks <= 0 || *end) {
            (void)fprintf(stderr, "%s: --tasks needs a positive whole number\n", argv[0]);
            return 2;
        }
        argv[2] = argv[0];
        argv += 2;
        argc -= 2;
    }
    int64_t start = filch_now();
    int status = stress_main(argc, argv, &SCENARIO(any_round), 1);
    while (status == 0 && all_tasks() < least_tasks) {
        optind = 0;
        status =
            stress_main(3, (char *[]){argv[0], "--seconds", "10", NULL}, &SCENARIO(calm_flood), 1);
    }
    if (status == 0)
        report(start);
    return status;
}
