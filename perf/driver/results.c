/* Holds results, and carries them to and from files. */
#include "results.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

struct row *add_row(struct results *results)
{
    results->rows = reallocarray(results->rows, results->count + 1, sizeof *results->rows);
    REQUIRE(results->rows, "no memory for the results");
    return memset(&results->rows[results->count++], 0, sizeof *results->rows);
}

struct rows cell_at(const struct results *results, size_t index)
{
    struct rows cell = {.first = &results->rows[index]};

    while (index + cell.count < results->count && cell.first[cell.count].cell == cell.first->cell)
        cell.count++;
    return cell;
}

const struct row *find_row(struct rows cell, const char *contestant)
{
    for (size_t i = 0; i < cell.count; i++)
        if (same(cell.first[i].contestant, contestant))
            return &cell.first[i];
    return NULL;
}

bool worse_beyond_noise(const struct row *row, const struct row *other)
{
    return row->median > 1.1 * other->median && row->low > other->high;
}

struct field {
    const char *name;
    size_t offset;
    size_t text_size; /* 0: a number */
};

/* clang-format off */
#define TEXT(name) {#name, offsetof(struct row, name), TEXT_SIZE}
#define NUMBER(name) {#name, offsetof(struct row, name), 0}

static const struct field row_fields[] = {
    NUMBER(cell), TEXT(part), TEXT(workload), TEXT(settings), TEXT(contestant), TEXT(unit),
    NUMBER(median), NUMBER(low), NUMBER(high), NUMBER(cpu), NUMBER(p99), NUMBER(p999),
    NUMBER(vs_mutex), NUMBER(vs_best), NUMBER(vs_filch), TEXT(best_peer), TEXT(target),
    TEXT(verdict), NUMBER(size), NUMBER(rounds), NUMBER(task_ns), NUMBER(line_trip), TEXT(about),
    {0},
};

static const struct field run_fields[] = {
    {"machine", offsetof(struct results, machine), LONG_TEXT_SIZE},
    {"software", offsetof(struct results, software), LONG_TEXT_SIZE},
    {"wake_up", offsetof(struct results, wake_up), 0},
    {0},
};
/* clang-format on */

static const char *text_in(const void *record, const struct field *field)
{
    return (const char *)record + field->offset;
}

static double number_in(const void *record, const struct field *field)
{
    return *(const double *)text_in(record, field);
}

static json_t *to_json(const void *record, const struct field *field)
{
    json_t *object = json_object();

    for (; field->name; field++)
        json_object_set_new(object, field->name,
                            field->text_size ? json_string(text_in(record, field))
                                             : json_real(number_in(record, field)));
    return object;
}

void write_json(FILE *file, const struct results *results)
{
    json_t *run = to_json(results, run_fields);
    json_t *rows = json_array();

    for (size_t i = 0; i < results->count; i++)
        json_array_append_new(rows, to_json(&results->rows[i], row_fields));
    json_object_set_new(run, "rows", rows);
    json_dumpf(run, file, JSON_INDENT(1) | JSON_REAL_PRECISION(8));
    fputc('\n', file);
    json_decref(run);
}

/* Texts need no escaping: none that is ours has a quote, and read_json admits none. */
void write_csv(FILE *file, const struct results *results)
{
    for (const struct field *field = row_fields; field->name; field++)
        fprintf(file, "%s%c", field->name, field[1].name ? ',' : '\n');
    for (size_t i = 0; i < results->count; i++) {
        for (const struct field *field = row_fields; field->name; field++) {
            if (field->text_size)
                fprintf(file, "\"%s\"", text_in(&results->rows[i], field));
            else
                fprintf(file, "%.8g", number_in(&results->rows[i], field));
            fputc(field[1].name ? ',' : '\n', file);
        }
    }
}

static bool is_plain(const char *text, size_t size)
{
    for (size_t i = 0; text[i]; i++)
        if (i + 1 == size || iscntrl((unsigned char)text[i]) || strchr("\"|", text[i]))
            return false;
    return true;
}

static void from_json(const char *path, json_t *object, void *record, const struct field *field)
{
    for (; field->name; field++) {
        json_t *value = json_object_get(object, field->name);
        const char *text = json_string_value(value);
        void *place = (char *)record + field->offset;

        if (field->text_size) {
            REQUIRE(text && is_plain(text, field->text_size),
                    "%s: \"%s\" must be a short line of plain text", path, field->name);
            snprintf(place, field->text_size, "%s", text);
        } else {
            REQUIRE(json_is_number(value), "%s: \"%s\" must be a number", path, field->name);
            *(double *)place = json_number_value(value);
        }
    }
}

void read_json(const char *path, struct results *results)
{
    json_error_t error;
    json_t *run = json_load_file(path, 0, &error);
    json_t *rows = json_object_get(run, "rows");

    REQUIRE(run, "%s: %s", path, error.text);
    REQUIRE(json_is_array(rows), "%s is not a run that --json saved", path);
    from_json(path, run, results, run_fields);
    for (size_t i = 0; i < json_array_size(rows); i++)
        from_json(path, json_array_get(rows, i), add_row(results), row_fields);
    json_decref(run);
}
