/* A table that is filled cell by cell, and printed as aligned text or as Markdown. */
#ifndef PERF_TABLE_H
#define PERF_TABLE_H

#include "basics.h"

#include <stdio.h>

struct page {
    FILE *file;
    bool markdown;
};

struct table {
    const char *const *headings; /* NULL ends them; one that starts with '>' is right-aligned */
    char **texts;
    size_t count;
};

__attribute__((format(printf, 2, 3))) void add_text(struct table *table, const char *format, ...);

/* Leaves out any column that is empty, and frees the texts. */
void print_table(struct page page, struct table *table);

struct short_text {
    char text[32];
};

struct short_text format_figure(double value); /* three digits or more: 0.52, 6.21, 48.3, 14,800 */
struct short_text format_ratio(double ratio);  /* empty for 0 */

#endif
