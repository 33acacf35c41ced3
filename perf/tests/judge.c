/* Ratios, verdicts and the comparison of two runs, on made-up figures. */
#include "judge.h"
#include "table.h"

#include <criterion/criterion.h>

/* A row whose rounds lie within 5% of its median. */
static struct row row_of(const char *contestant, double median)
{
    struct row row = {
        .median = median, .low = 0.95 * median, .high = 1.05 * median, .line_trip = 100};

    SET_TEXT(row.contestant, "%s", contestant);
    return row;
}

#define JUDGE(rows, ...) \
    judge_cell(&(struct cell){__VA_ARGS__}, (struct rows){rows, COUNT_OF(rows)}, 15000)

Test(ratios, best_peer_is_never_filch_or_the_baseline)
{
    struct row rows[] = {row_of("filch", 10), row_of("classic", 5), row_of("serial", 1),
                         row_of("mutex", 80), row_of("tbb", 40)};

    JUDGE(rows, .name = "");
    cr_expect_str_eq(rows[0].best_peer, "tbb");
    cr_expect_eq(rows[0].vs_best, 4);
    cr_expect_eq(rows[0].vs_mutex, 8);
    cr_expect_str_empty(rows[0].verdict);
}

Test(ratios, classic_meets_only_peers_that_keep_order)
{
    struct row rows[] = {row_of("filch", 20), row_of("classic", 20), row_of("mutex", 80),
                         row_of("tbb", 40)};

    JUDGE(rows, .targets = {{.kind = TIMES_BETTER, .value = 4}}, .classic_target = true);
    cr_expect_str_eq(rows[0].verdict, "MISSED");
    cr_expect_str_eq(rows[1].best_peer, "mutex");
    cr_expect_str_eq(rows[1].verdict, "met");
    cr_expect_str_empty(rows[2].verdict);
}

Test(targets, both_must_hold)
{
    struct row rows[] = {row_of("filch", 10), row_of("mutex", 100), row_of("thread", 1000)};

    JUDGE(rows,
          .targets = {{TIMES_BETTER, 200, "thread", FIGURE}, {TIMES_BETTER, 2, NULL, FIGURE}});
    cr_expect_str_eq(rows[0].target, "200x thread (is 100x), 2x best");
    cr_expect_str_eq(rows[0].verdict, "MISSED");
}

Test(targets, none_is_met_by_default_when_its_rival_is_absent)
{
    struct row rows[] = {row_of("filch", 10)};

    JUDGE(rows, .targets = {{.kind = TIMES_BETTER, .value = 2}});
    cr_expect_str_empty(rows[0].verdict);
}

Test(targets, a_limit_needs_no_rival)
{
    struct row rows[] = {row_of("filch", 18), row_of("filch-static", 18.1)};

    JUDGE(rows, .targets = {{.kind = AT_MOST, .value = 18}});
    cr_expect_str_eq(rows[0].verdict, "met");
    cr_expect_str_eq(rows[1].verdict, "MISSED");
}

Test(targets, p99_is_not_asked_to_go_below_a_wake_up)
{
    struct row rows[] = {row_of("filch", 1), row_of("filch-static", 1), row_of("mutex", 1)};

    rows[0].p99 = 17000;
    rows[1].p99 = 19000;
    rows[2].p99 = 20000;
    JUDGE(rows, .targets = {{TIMES_BETTER, 2, "mutex", P99}});
    cr_expect_str_eq(rows[0].verdict, "met");
    cr_expect_str_eq(rows[1].verdict, "MISSED");
}

Test(targets, the_sweep_allows_noise_and_no_more)
{
    struct row rows[] = {row_of("filch", 108), row_of("filch-static", 130), row_of("tbb", 100)};

    JUDGE(rows, .targets = {{.kind = NOT_BEHIND}});
    cr_expect_str_eq(rows[0].verdict, "met");
    cr_expect_str_eq(rows[1].verdict, "MISSED");
}

Test(compare, sees_a_clear_change_either_way)
{
    struct row fast = row_of("filch", 10);
    struct row slow = row_of("filch", 15);

    cr_expect_eq(judge_change(&fast, &slow), WORSENED);
    cr_expect_eq(judge_change(&slow, &fast), IMPROVED);
    cr_expect_eq(judge_change(&fast, &fast), UNCHANGED);
}

Test(compare, overlapping_ranges_are_noise)
{
    struct row before = row_of("filch", 10);
    struct row after = row_of("filch", 15);

    before.high = 14.5;
    cr_expect_eq(judge_change(&before, &after), UNCHANGED);
}

Test(compare, under_a_tenth_is_noise_however_steady)
{
    struct row before = {.median = 100, .low = 100, .high = 100};
    struct row after = {.median = 109, .low = 109, .high = 109};

    cr_expect_eq(judge_change(&before, &after), UNCHANGED);
}

Test(compare, only_a_slower_machine_excuses_a_slower_run)
{
    struct row before = row_of("filch", 10);
    struct row after = row_of("filch", 30);

    after.line_trip = 365;
    cr_expect_eq(judge_change(&before, &after), UNCLEAR);
    after.line_trip = 30;
    cr_expect_eq(judge_change(&before, &after), WORSENED);
}

Test(figures, keep_three_digits_and_group_thousands)
{
    cr_expect_str_eq(format_figure(0).text, "0");
    cr_expect_str_eq(format_figure(6.214).text, "6.21");
    cr_expect_str_eq(format_figure(99.96).text, "100");
    cr_expect_str_eq(format_figure(1234567).text, "1,234,567");
    cr_expect_str_empty(format_ratio(0).text);
}
