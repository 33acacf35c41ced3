/* Sorts the integers on standard input by fork and join.
 * Usage: shuf -i 1-1000000 | merge_sort */
#include "example.h"

#include <stdio.h>
#include <string.h>

struct span {
    long *items, *scratch;
    size_t count;
};

static void merge(const struct span *span, size_t middle)
{
    const long *items = span->items;
    size_t left = 0;
    size_t right = middle;
    for (size_t out = 0; out < span->count; out++) {
        bool take_left = right == span->count || (left < middle && items[left] <= items[right]);
        span->scratch[out] = items[take_left ? left++ : right++];
    }
    memcpy(span->items, span->scratch, span->count * sizeof *items);
}

static void *sort(void *arg)
{
    const struct span *span = arg;
    if (span->count < 2)
        return NULL;
    size_t middle = span->count / 2;
    struct span left = {span->items, span->scratch, middle};
    struct span right = {span->items + middle, span->scratch + middle, span->count - middle};

    filch_job job;
    filch_fork(&job, sort, &left); /* an idle worker may steal this half */
    sort(&right);
    filch_join(&job); /* if none did, it runs here */
    merge(span, middle);
    return NULL;
}

static struct span read_numbers(void)
{
    struct span span = {0};
    size_t capacity = 0;
    char word[32];
    while (scanf("%31s", word) == 1) {
        if (span.count == capacity) {
            capacity = 2 * capacity + 1024;
            long *grown = reallocarray(span.items, capacity, sizeof *grown);
            if (!grown)
                errx(1, "out of memory");
            span.items = grown;
        }
        char *end;
        errno = 0;
        span.items[span.count++] = strtol(word, &end, 10);
        if (*end || errno)
            errx(2, "not an integer that fits a long: %s", word);
    }
    span.scratch = allocate(span.count + 1, sizeof *span.scratch);
    return span;
}

int main(void)
{
    struct span all = read_numbers();
    filch_pool *pool;
    MUST(filch_pool_create(&pool, NULL));
    MUST(filch_invoke(pool, sort, &all, NULL));
    MUST(filch_pool_destroy(pool));

    for (size_t i = 0; i < all.count; i++)
        printf("%ld\n", all.items[i]);
    free(all.items);
    free(all.scratch);
    return 0;
}
