#include "tests/support/reference/tables_expected.h"

#include "base/buffer.h"
#include "tests/support/check.h"

#include <math.h>
#include <string.h>

/* Eight bytes at a time, since one archive's call tree has 78 MB of paths. */
uint64_t key_with_text(uint64_t key, const char *text) {
    size_t left = strlen(text);
    for (uint64_t word; left >= sizeof word; left -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        key = key_with_number(key, word);
    }
    return hash_bytes(text, left + 1, key);
}

uint64_t key_with_number(uint64_t key, uint64_t number) {
    uint64_t mixed = (key * 31 + number + 1) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 29;
}

struct expected_row *expect_row(struct expected *expected, uint64_t key) {
    if (map_add(&expected->row_by_key, key, expected->rows.count))
        array_push(&expected->rows, (struct expected_row){0});
    return &expected->rows.items[map_index(&expected->row_by_key, key)];
}

_Noreturn static void fail_row(const struct kept_table *table, size_t row, const char *complaint) {
    buffer cells = {0};
    for (size_t i = 0; i < table->schema.column_count; i++) {
        const struct table_column *column = &table->schema.columns[i];
        if (cell_is_text(column->type))
            buffer_format(&cells, " %s='%s'", column->name, table_text(table, row, column->name));
        else if (!cell_is_real(column->type))
            buffer_format(&cells, " %s=%llu", column->name,
                          (unsigned long long)table_number(table, row, column->name));
    }
    check_failed(__FILE__, __LINE__, "%s: %s:%s", table->schema.name, complaint,
                 buffer_text(&cells));
}

/* Seconds count as whole nanoseconds. */
static uint64_t key_with_cell(uint64_t key, const struct kept_table *table, size_t row,
                              const char *column) {
    const struct cell *cell = table_cell(table, row, column);
    enum cell_type type =
        table->schema
            .columns[cell - table->cells.items - (ptrdiff_t)(row * table->schema.column_count)]
            .type;
    if (cell_is_text(type))
        return key_with_text(key, table_text(table, row, column));
    return key_with_number(key, cell_is_real(type) ? (uint64_t)llround(cell->real * 1e9)
                                                   : (uint64_t)cell->number);
}

const struct expected_row *expected_for(const struct expected *expected,
                                        const struct kept_table *table, size_t row) {
    uint64_t key = 0;
    for (size_t i = 0; i < MOST_KEY_COLUMNS && expected->keys[i]; i++)
        if (*expected->keys[i])
            key = key_with_cell(key, table, row, expected->keys[i]);
    uint32_t index = map_index(&expected->row_by_key, key);
    if (index == NONE)
        fail_row(table, row, "no such row is expected");
    return &expected->rows.items[index];
}

void check_and_free(struct expected *expected, struct kept_table *table) {
    bool *seen = memory_new(expected->rows.count, sizeof *seen);
    for (size_t row = 0; row < table->rows; row++) {
        const struct expected_row *wanted = expected_for(expected, table, row);
        if (seen[wanted - expected->rows.items])
            fail_row(table, row, "a row comes twice");
        seen[wanted - expected->rows.items] = true;
        for (size_t i = 0; i < MOST_FIGURES && expected->figures[i]; i++)
            if (table_number(table, row, expected->figures[i]) != wanted->figures[i])
                fail_row(table, row,
                         string_format("%s should be %llu", expected->figures[i],
                                       (unsigned long long)wanted->figures[i]));
    }
    if (table->rows != expected->rows.count)
        check_failed(__FILE__, __LINE__, "%s has %zu rows, not %zu", table->schema.name,
                     table->rows, expected->rows.count);
    free(seen);
    expected_free(expected);
    kept_table_free(table);
}

void expected_free(struct expected *expected) {
    array_free(&expected->rows);
    map_free(&expected->row_by_key);
}

void check_csv_rows(const char *report, const struct report_request *request, const char *wanted) {
    char *text = printed_report(report, request, FORMAT_CSV);
    assert_string_equal(strchr(text, '\n') + 1, wanted);
    free(text);
}
