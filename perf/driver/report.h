/* The results, for people to read. */
#ifndef PERF_REPORT_H
#define PERF_REPORT_H

#include "results.h"
#include "table.h"

void print_heading(struct page page, const struct results *results);

/* Every contestant's figures in one cell. Most cells of the sweep and the calls go without. */
bool deserves_table(struct rows cell);
void print_cell(struct page page, struct rows cell);

/* filch's own figures, a table for each part. The sweep is ranked, worst first. */
void print_summary(struct page page, const struct results *results);

/* Returns how many of filch's figures got worse beyond the noise. */
size_t print_comparison(struct page page, const struct results *before,
                        const struct results *after);

#endif
