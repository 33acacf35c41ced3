/* Ratios, targets and regressions. */
#include "judge.h"
#include "roster.h"

#include <string.h>

static double quantity_of(const struct row *row, enum quantity quantity)
{
    if (quantity == CPU)
        return row->cpu;
    return quantity == P99 ? row->p99 : row->median;
}

/* How many times better row is than rival; 0 if that has no answer. */
static double ratio(const struct row *row, const struct row *rival, enum quantity quantity)
{
    if (!rival || rival == row || quantity_of(row, quantity) <= 0)
        return 0;
    return quantity_of(rival, quantity) / quantity_of(row, quantity);
}

static enum role role_of(const struct row *row)
{
    return find_entrant(row->contestant)->role;
}

static const struct row *best_peer(struct rows rows, const struct row *row)
{
    const struct row *best = NULL;

    for (const struct row *other = rows.first; other < rows.first + rows.count; other++) {
        bool is_rival =
            role_of(other) == ORDERED_PEER || (role_of(other) == PEER && role_of(row) != CLASSIC);

        if (is_rival && other != row && (!best || other->median < best->median))
            best = other;
    }
    return best;
}

/* Says what the target is, and returns whether row meets it. */
static bool apply_target(const struct target *target, const struct row *row,
                         const struct row *rival, double wake_up, char *text, size_t size)
{
    static const char *const quantities[] = {[FIGURE] = "", [CPU] = " in CPU", [P99] = " at p99"};
    double own = quantity_of(row, target->quantity);

    if (target->kind == AT_MOST) {
        snprintf(text, size, "at most %g", target->value);
        return own <= target->value;
    }
    if (target->kind == NOT_BEHIND) {
        snprintf(text, size, "not behind");
        return !worse_beyond_noise(row, rival);
    }
    double needed = quantity_of(rival, target->quantity) / target->value;
    if (target->quantity == P99 && needed < wake_up) {
        snprintf(text, size, "p99 within 20%% of a wake-up");
        return own <= 1.2 * wake_up;
    }
    snprintf(text, size, "%.3gx %s%s", target->value, target->rival ? target->rival : "best",
             quantities[target->quantity]);
    /* Other ratios have a column to show them. */
    if (target->rival)
        snprintf(text + strlen(text), size - strlen(text), " (is %.4gx)",
                 ratio(row, rival, target->quantity));
    return own <= needed;
}

static void apply_targets(const struct cell *cell, struct rows rows, struct row *row, double floor)
{
    bool met = true;

    for (size_t i = 0; i < COUNT_OF(cell->targets); i++) {
        const struct target *target = &cell->targets[i];
        const struct row *rival = find_row(rows, target->rival ? target->rival : row->best_peer);
        char text[TEXT_SIZE / 2 - 2];
        size_t used = strlen(row->target);

        if (target->kind == NO_TARGET || (!rival && target->kind != AT_MOST))
            continue;
        met &= apply_target(target, row, rival, floor, text, sizeof text);
        snprintf(row->target + used, sizeof row->target - used, "%s%s", used ? ", " : "", text);
        SET_TEXT(row->verdict, "%s", met ? "met" : "MISSED");
    }
}

void judge_cell(const struct cell *cell, struct rows rows, double wake_up)
{
    for (struct row *row = rows.first; row < rows.first + rows.count; row++) {
        const struct row *best = best_peer(rows, row);

        row->vs_mutex = ratio(row, find_row(rows, "mutex"), FIGURE);
        row->vs_filch = ratio(row, find_row(rows, "filch"), FIGURE);
        row->vs_best = ratio(row, best, FIGURE);
        if (best)
            memcpy(row->best_peer, best->contestant, sizeof row->best_peer);
        if (role_of(row) == FILCH || (role_of(row) == CLASSIC && cell->classic_target))
            apply_targets(cell, rows, row, wake_up);
    }
}

enum change judge_change(const struct row *before, const struct row *after)
{
    if (worse_beyond_noise(after, before))
        return after->line_trip > 2 * before->line_trip ? UNCLEAR : WORSENED;
    if (worse_beyond_noise(before, after))
        return before->line_trip > 2 * after->line_trip ? UNCLEAR : IMPROVED;
    return UNCHANGED;
}
