/* Lays out tables and figures. */
#include "table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 16
};

struct layout {
    size_t columns;
    const char *headings[MAX_COLUMNS];
    int widths[MAX_COLUMNS]; /* 0: left out */
    bool right_aligned[MAX_COLUMNS];
};

void add_text(struct table *table, const char *format, ...)
{
    va_list arguments;

    table->texts = reallocarray(table->texts, table->count + 1, sizeof *table->texts);
    va_start(arguments, format);
    REQUIRE(table->texts && vasprintf(&table->texts[table->count++], format, arguments) >= 0,
            "no memory for a table");
    va_end(arguments);
}

static int wider(int width, const char *text)
{
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static struct layout lay_out(const struct table *table)
{
    struct layout layout = {0};

    while (table->headings[layout.columns])
        layout.columns++;
    for (size_t column = 0; column < layout.columns; column++) {
        int width = 0;

        for (size_t i = column; i < table->count; i += layout.columns)
            width = wider(width, table->texts[i]);
        layout.right_aligned[column] = table->headings[column][0] == '>';
        layout.headings[column] = table->headings[column] + layout.right_aligned[column];
        layout.widths[column] = width ? wider(width, layout.headings[column]) : 0;
    }
    return layout;
}

static void print_line(struct page page, const struct layout *layout, const char *const *texts)
{
    int owed = 0; /* spaces, printed only if text follows */

    for (size_t i = 0; i < layout->columns; i++) {
        int padding = layout->widths[i] - (int)strlen(texts[i]);

        if (layout->widths[i] == 0)
            continue;
        if (page.markdown) {
            fprintf(page.file, "| %s ", texts[i]);
            continue;
        }
        owed += 2 + (layout->right_aligned[i] ? padding : 0);
        if (*texts[i]) {
            fprintf(page.file, "%*s%s", owed, "", texts[i]);
            owed = 0;
        }
        owed += layout->right_aligned[i] ? 0 : padding;
    }
    fputs(page.markdown ? "|\n" : "\n", page.file);
}

void print_table(struct page page, struct table *table)
{
    struct layout layout = lay_out(table);
    const char *rules[MAX_COLUMNS] = {0};

    for (size_t i = 0; i < layout.columns; i++)
        rules[i] = layout.right_aligned[i] ? "-:" : "-";
    if (table->count > 0)
        print_line(page, &layout, layout.headings);
    if (table->count > 0 && page.markdown)
        print_line(page, &layout, rules);
    for (size_t i = 0; i < table->count; i += layout.columns)
        print_line(page, &layout, (const char *const *)&table->texts[i]);
    for (size_t i = 0; i < table->count; i++)
        free(table->texts[i]);
    free(table->texts);
}

struct short_text format_figure(double value)
{
    struct short_text figure = {0};
    char digits[20];
    char *out = figure.text;
    int decimals = value == 0 ? 0 : (value < 9.995) + (value < 99.95);

    snprintf(digits, sizeof digits, "%.*f", decimals, value);
    for (size_t i = 0, length = strlen(digits); i < length; i++) {
        if (decimals == 0 && i > 0 && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return figure;
}

struct short_text format_ratio(double ratio)
{
    struct short_text text = {0};

    if (ratio > 0 && ratio < 0.01)
        snprintf(text.text, sizeof text.text, "%.4fx", ratio);
    else if (ratio > 0)
        snprintf(text.text, sizeof text.text, "%.30sx", format_figure(ratio).text);
    return text;
}
