/* Any report sorted by any column, and cut to its top, against a plain sort of its rows. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_sample.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"

#include <string.h>

static int compare_values(enum cell_type type, const struct cell *a, const struct cell *b) {
    if (cell_is_text(type))
        return strcmp(a->text, b->text);
    return cell_is_real(type) ? COMPARE(a->real, b->real) : COMPARE(a->number, b->number);
}

struct sorting {
    const struct kept_table *table;
    const struct table_column *column;
    bool descending;
};

/* Absent cells go last either way, and ties stay as they are. */
static int compare_rows(const void *left, const void *right, void *context) {
    const struct sorting *sorting = context;
    size_t first = *(const size_t *)left;
    size_t second = *(const size_t *)right;
    const struct cell *a = table_cell(sorting->table, first, sorting->column->name);
    const struct cell *b = table_cell(sorting->table, second, sorting->column->name);
    int order = a->absent - b->absent;
    if (!a->absent && !b->absent)
        order = compare_values(sorting->column->type, sorting->descending ? b : a,
                               sorting->descending ? a : b);
    return order ? order : COMPARE(first, second);
}

static void check_same_row(const struct kept_table *sorted, size_t row,
                           const struct kept_table *plain, size_t wanted) {
    for (size_t i = 0; i < plain->schema.column_count; i++) {
        const struct table_column *column = &plain->schema.columns[i];
        const struct cell *a = table_cell(sorted, row, column->name);
        const struct cell *b = table_cell(plain, wanted, column->name);
        check_equal(a->absent, b->absent);
        check(a->absent || compare_values(column->type, a, b) == 0);
    }
    check_equal(sorted->targets.items[row].subject, plain->targets.items[wanted].subject);
}

static void check_order(struct report_request request, struct sorting sorting, struct rng *rng) {
    const struct kept_table *plain = sorting.table;
    size_t *rows = memory_new(plain->rows, sizeof *rows);
    for (size_t row = 0; row < plain->rows; row++)
        rows[row] = row;
    qsort_r(rows, plain->rows, sizeof *rows, compare_rows, &sorting);
    char *order = string_format("%s:%s", sorting.column->name, sorting.descending ? "desc" : "asc");
    /* The longest calls are found another way, which settles ties differently. */
    bool has_own_top =
        strcmp(plain->schema.name, "calls") == 0 && strcmp(order, "duration_s:desc") == 0;
    const size_t tops[] = {0, 1, rng_scale(rng, plain->rows + 1), plain->rows};
    for (size_t i = 0; i < (has_own_top ? 1 : COUNT_OF(tops)); i++) {
        check_context("TVIEW_TEST_SEED=%llu, %s by %s, order %s, top %zu",
                      (unsigned long long)chosen_seed(), plain->schema.name,
                      group_by_names[request.group_by], order, tops[i]);
        request.order = order;
        request.top = tops[i];
        struct kept_table sorted = table_keep(plain->schema.name, &request);
        check_equal(sorted.total, plain->rows);
        for (size_t row = 0; row < sorted.rows; row++)
            check_same_row(&sorted, row, plain, rows[row]);
        kept_table_free(&sorted);
    }
    free(order);
    free(rows);
}

static void check_report(const struct report *report, struct report_request request,
                         struct rng *rng) {
    struct kept_table plain = table_keep(report->name, &request);
    for (size_t column = 0; column < plain.schema.column_count; column++) {
        check_order(request, (struct sorting){&plain, &plain.schema.columns[column], false}, rng);
        check_order(request, (struct sorting){&plain, &plain.schema.columns[column], true}, rng);
    }
    if (!report->top_order && report != &calltree_report) {
        request.top = rng_scale(rng, plain.rows + 1);
        struct kept_table first = table_keep(report->name, &request);
        check_equal(first.total, plain.rows);
        for (size_t row = 0; row < first.rows; row++)
            check_same_row(&first, row, &plain, row);
        kept_table_free(&first);
    }
    kept_table_free(&plain);
}

TEST(every_report_sorts_by_every_column) {
    struct rng rng = {chosen_seed()};
    struct trace *trace = load_trace(write_sample_run(&rng, 400), 1);
    struct selection selection = {.window = trace_range(trace)};
    struct report_request request = {.trace = trace, .selection = &selection};
    struct selection half = {.window = {selection.window.begin, selection.window.end / 2}};
    request.other = (struct counterpart){.trace = trace, .selection = &half};
    for (size_t i = 0; i < report_count; i++)
        for (request.group_by = 0; request.group_by < GROUPINGS; request.group_by++)
            if (request.group_by == GROUP_BY_NONE ||
                reports[i]->groupings & GROUP_BY_BIT(request.group_by))
                check_report(reports[i], request, &rng);
    trace_close(trace);
}

TEST(amounts_descend_and_the_rest_ascends_unless_told) {
    struct table_schema schema = {0};
    schema_add(&schema, "rank", CELL_ID);
    schema_add(&schema, "time_s", CELL_LENGTH);
    static const struct {
        const char *text;
        struct order order;
    } cases[] = {{"", {NONE, false}},
                 {"rank", {0, false}},
                 {"RANK:desc", {0, true}},
                 {"time", {1, true}},
                 {"time_s:asc", {1, false}}};
    struct order order;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_context("%s", cases[i].text);
        check(order_parse(&schema, cases[i].text, &order, &error));
        check_equal(order.column, cases[i].order.column);
        check_equal(order.descending, cases[i].order.descending);
    }
    check(!order_parse(&schema, "rnak", &order, &error));
    check_contains(error.message, "rank");
    check(!order_parse(&schema, "rank:sideways", &order, &error));
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_report_sorts_by_every_column),
        cmocka_unit_test(amounts_descend_and_the_rest_ascends_unless_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
