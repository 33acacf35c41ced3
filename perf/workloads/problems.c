/* The serial parts of n-queens and merge sort. */
#include "problems.h"

#include <string.h>

struct board board_with_queen(const struct board *board, uint32_t square)
{
    struct board next = {.all = board->all,
                         .columns = board->columns | square,
                         .left_diagonals = (board->left_diagonals | square) << 1,
                         .right_diagonals = (board->right_diagonals | square) >> 1};

    next.candidates = next.all & ~(next.columns | next.left_diagonals | next.right_diagonals);
    return next;
}

size_t count_queens_serially(const struct board *board)
{
    size_t solutions = board->columns == board->all;

    for (uint32_t rest = board->candidates; rest; rest &= rest - 1) {
        struct board next = board_with_queen(board, rest & -rest);
        solutions += count_queens_serially(&next);
    }
    return solutions;
}

void sort_by_insertion(const struct sorting *job)
{
    uint32_t *out = job->into_spare ? job->spare : job->values;

    for (size_t i = 0; i < job->count; i++) {
        uint32_t value = job->values[i];
        size_t place = i;

        for (; place > 0 && out[place - 1] > value; place--)
            out[place] = out[place - 1];
        out[place] = value;
    }
}

void merge_serially(const struct merging *job)
{
    uint32_t *out = job->out;
    size_t i = 0;
    size_t j = 0;

    while (i < job->a_count && j < job->b_count) {
        bool from_a = job->a[i] <= job->b[j];

        *out++ = from_a ? job->a[i] : job->b[j];
        i += from_a;
        j += !from_a;
    }
    memcpy(out, job->a + i, (job->a_count - i) * sizeof *out);
    memcpy(out + (job->a_count - i), job->b + j, (job->b_count - j) * sizeof *out);
}

static size_t count_below(const uint32_t *sorted, size_t count, uint32_t limit)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = (low + count) / 2;

        if (sorted[middle] < limit)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Splits at the middle value of a, which must not be empty. */
void split_merging(const struct merging *job, struct merging *low, struct merging *high)
{
    size_t i = job->a_count / 2;
    size_t j = count_below(job->b, job->b_count, job->a[i]);

    *low = (struct merging){job->a, job->b, i, j, job->out};
    *high = (struct merging){job->a + i, job->b + j, job->a_count - i, job->b_count - j,
                             job->out + i + j};
}
