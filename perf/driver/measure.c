/* Measures one cell: each contestant warms up, and then they take turns, a short round each, so
 * that a change in the machine falls on all alike. */
#include "measure.h"
#include "child.h"
#include "machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct player {
    const struct entrant *entrant;
    struct child child;
    enum reply state;
    size_t size, played_size; /* of its next round, and its last */
    struct round *rounds;
};

struct match {
    const struct cell *cell;
    const struct options *options;
    struct player players[MAX_ENTRANTS];
    size_t count, rounds;
    double *line_trips; /* one for each round */
    char title[2 * TEXT_SIZE];
};

static void append_setting(char *text, const char *name, size_t value, const char *unit)
{
    size_t used = strlen(text);

    snprintf(text + used, TEXT_SIZE - used, "%s%s=%zu%s", used ? " " : "", name, value, unit);
}

static void append_time(char *text, const char *name, size_t time)
{
    if (time % US)
        append_setting(text, name, time, "ns");
    else if (time % MS)
        append_setting(text, name, time / US, "us");
    else if (time)
        append_setting(text, name, time / MS, "ms");
}

static void describe_settings(char *text, const struct cell *cell)
{
    const struct settings *settings = &cell->settings;

    append_setting(text, "workers", settings->workers, "");
    if (settings->producers > 1)
        append_setting(text, "producers", settings->producers, "");
    if (settings->capacity)
        append_setting(text, "capacity", settings->capacity, "");
    if (settings->burst > 1)
        append_setting(text, "burst", settings->burst, "");
    append_time(text, "gap", settings->gap);
    append_time(text, "task", settings->task);
    if (cell->sizing != FIT_ROUND)
        append_setting(text, "size", cell->size, "");
}

/* On a terminal, a line that is rewritten in place; an empty step clears it. */
static void show_progress(const struct match *match, const char *step, const char *name)
{
    if (!isatty(STDERR_FILENO) || match->options->verbose)
        return;
    fputs("\r\033[K", stderr);
    if (*step)
        fprintf(stderr, "%.50s: %s %s\r", match->title, step, name);
}

static bool plays(const struct entrant *entrant, const struct cell *cell)
{
    if (entrant->role == BASELINE)
        return cell->has_baseline;
    if (entrant->on_request)
        return !same(cell->part, "sweep") && !same(cell->part, "latency");
    return is_ours(entrant->name) || !cell->only || is_listed(entrant->name, cell->only);
}

/* Whole bursts, at least one, and no more than the cell's size. */
static size_t allowed_size(const struct cell *cell, double wanted)
{
    size_t burst = cell->settings.burst;
    size_t size = (size_t)fmin(wanted, (double)cell->size) / burst * burst;

    if (cell->sizing != FIT_ROUND)
        return cell->size;
    return size > burst ? size : burst;
}

/* Plays a round, and fits the size of the next to the time that it took. */
static void play(struct player *player, const struct cell *cell, struct round *round)
{
    player->state = play_round(&player->child, player->size, round);
    if (player->state != PLAYED)
        return;
    double growth = fmin((double)cell->round_time / (double)round->elapsed, 16);
    /* One pause must not make later rounds so small that their fixed costs show. */
    if (growth < 1)
        growth = fmax(fmin(2 * growth, 1), 0.5);
    player->played_size = player->size;
    player->size = allowed_size(cell, (double)player->size * growth);
}

static void warm_up(struct player *player, const struct cell *cell)
{
    int64_t spent = 0;

    for (int rounds = 0; player->state == PLAYED; rounds++) {
        struct round round;

        play(player, cell, &round);
        spent += player->state == PLAYED ? round.elapsed : 0;
        /* The first round may have been mostly the start of threads. */
        bool settled = player->size < 2 * player->played_size && rounds > 0;
        if ((settled || cell->sizing == EXACT) && spent >= player->entrant->warm_up)
            break;
    }
}

static void enter_players(struct match *match)
{
    const struct cell *cell = match->cell;

    for (const struct entrant *const *entrant = match->options->entrants; *entrant; entrant++) {
        if (!plays(*entrant, cell))
            continue;
        struct player *player = &match->players[match->count++];
        show_progress(match, "warming up", (*entrant)->name);
        *player = (struct player){.entrant = *entrant,
                                  .child = start_child(*entrant, cell, match->options->verbose),
                                  .size = allowed_size(cell, 16),
                                  .rounds = allocate(match->rounds, sizeof *player->rounds)};
        if (cell->sizing != ONCE)
            warm_up(player, cell);
        if (!match->options->smoke)
            await_quiet(&player->child);
    }
}

static void play_rounds(struct match *match)
{
    for (size_t round = 0; round < match->rounds; round++) {
        char step[64];

        SET_TEXT(step, "round %zu of %zu,", round + 1, match->rounds);
        match->line_trips[round] = probe_line_trip();
        for (size_t turn = 0; turn < match->count; turn++) {
            struct player *player = &match->players[(round + turn) % match->count];

            if (player->state != PLAYED)
                continue;
            show_progress(match, step, player->entrant->name);
            play(player, match->cell, &player->rounds[round]);
            if (!match->options->smoke)
                await_quiet(&player->child);
        }
    }
    show_progress(match, "", "");
}

/* A percentile, over the rounds, of the field of struct round at this offset. */
static double across(const struct player *player, size_t rounds, size_t offset, double fraction)
{
    double *values = allocate(rounds, sizeof *values);

    for (size_t i = 0; i < rounds; i++)
        memcpy(&values[i], (const char *)&player->rounds[i] + offset, sizeof *values);
    double value = percentile(values, rounds, fraction);
    free(values);
    return value;
}

static void summarize(struct row *row, const struct match *match, const struct player *player)
{
    size_t rounds = match->rounds;
    size_t cpu = offsetof(struct round, cpu);
    size_t figure = match->cell->figure_is_cpu ? cpu : offsetof(struct round, figure);

    SET_TEXT(row->contestant, "%s", player->entrant->name);
    row->size = (double)player->played_size;
    row->rounds = (double)rounds;
    row->median = across(player, rounds, figure, 0.5);
    row->low = across(player, rounds, figure, 0);
    row->high = across(player, rounds, figure, 1);
    row->cpu = across(player, rounds, cpu, 0.5);
    row->line_trip = percentile(match->line_trips, rounds, 0.5);
    if (match->cell->has_tail) {
        row->p99 = across(player, rounds, offsetof(struct round, p99), 0.5);
        row->p999 = across(player, rounds, offsetof(struct round, p999), 0.5);
    }
}

static struct row describe_cell(const struct cell *cell, size_t index)
{
    struct row row = {.cell = (double)index, .task_ns = (double)cell->settings.task};

    SET_TEXT(row.part, "%s", cell->part);
    SET_TEXT(row.workload, "%s", cell->name);
    SET_TEXT(row.about, "%s", cell->about ? cell->about : "");
    SET_TEXT(row.unit, "%s", cell->unit);
    describe_settings(row.settings, cell);
    return row;
}

static size_t count_rounds(const struct cell *cell, const struct options *options)
{
    if (cell->sizing == ONCE)
        return 1;
    if (options->rounds)
        return options->rounds;
    return same(cell->part, "core") ? 7 : 5;
}

bool measure_cell(const struct plan *plan, size_t index, const struct options *options,
                  struct results *results)
{
    const struct cell *cell = &plan->cells[index];
    struct row blank = describe_cell(cell, index);
    struct match match = {.cell = cell, .options = options, .rounds = count_rounds(cell, options)};
    bool all_well = true;

    SET_TEXT(match.title, "[%zu/%zu] %s %s", index + 1, plan->count, cell->name, blank.settings);
    if (!isatty(STDERR_FILENO) || options->verbose)
        fprintf(stderr, "%s\n", match.title);
    match.line_trips = allocate(match.rounds, sizeof *match.line_trips);
    set_busy_neighbour(cell->settings.busy_neighbour);
    enter_players(&match);
    play_rounds(&match);
    set_busy_neighbour(false);

    for (struct player *player = match.players; player < match.players + match.count; player++) {
        if (!end_child(&player->child) || player->state == FAILED) {
            fprintf(stderr, "FAILED: %s in %s\n", player->entrant->name, match.title);
            all_well = false;
        } else if (player->state == PLAYED) {
            summarize(memcpy(add_row(results), &blank, sizeof blank), &match, player);
        }
        free(player->rounds);
    }
    free(match.line_trips);
    return all_well;
}
