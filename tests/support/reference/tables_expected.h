/* The rows that a table should have, in any order. A row's key is a hash of the cells that name it.
 */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_TABLES_EXPECTED_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_TABLES_EXPECTED_H

#include "tests/support/tables.h"

enum { MOST_KEY_COLUMNS = 4, MOST_FIGURES = 6 };

struct expected_row {
    uint64_t figures[MOST_FIGURES];
    uint64_t mark; /* For whoever adds them up. */
};

struct expected {
    const char
        *keys[MOST_KEY_COLUMNS]; /* Names of columns. Those that are empty are passed over. */
    const char *figures[MOST_FIGURES];
    ARRAY(struct expected_row) rows;
    struct map row_by_key;
};

/* Start with 0, and add the cells in the order of `keys`. */
uint64_t key_with_text(uint64_t key, const char *text);
uint64_t key_with_number(uint64_t key, uint64_t number);

/* Finds or adds. Valid until the next call. */
struct expected_row *expect_row(struct expected *expected, uint64_t key);
/* Fails the test if a table's row is not expected. */
const struct expected_row *expected_for(const struct expected *expected,
                                        const struct kept_table *table, size_t row);

/* Fails unless the table has each row once, with its figures, and no other. Frees both. */
void check_and_free(struct expected *expected, struct kept_table *table);
void expected_free(struct expected *expected);

/* Here the order counts: all of a report's rows as CSV, without the heading. */
void check_csv_rows(const char *report, const struct report_request *request, const char *wanted);

#endif
