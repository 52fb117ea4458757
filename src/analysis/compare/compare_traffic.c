/* How much two runs communicate, summed from the reports on each kind. Declared in compare.h. */
#include "analysis/compare/compare.h"

#include <math.h>

enum kind { MESSAGES, BUSIEST_RANK, COLLECTIVES, TRANSFERS, KINDS };

static const char *const kind_names[KINDS] = {"messages", "busiest_rank", "collectives",
                                              "transfers"};

struct volume {
    uint128 count;
    uint128 bytes;
};

struct volume_change {
    enum kind kind;
    struct volume volumes[RUNS];
};

struct adder {
    struct table_sink sink;
    const char *count_name;
    const char *bytes_name;
    uint32_t count_column;
    uint32_t bytes_column;
    struct volume total;
    struct volume *by_rank; /* For rows that begin with a sender and a receiver; or NULL. */
};

static void find_columns(struct table_sink *sink, const struct table_schema *schema) {
    struct adder *adder = (struct adder *)sink;
    schema_find_column(schema, adder->count_name, &adder->count_column, &(struct error){0});
    schema_find_column(schema, adder->bytes_name, &adder->bytes_column, &(struct error){0});
}

static void add_volume(const struct adder *adder, const struct table_row *row, struct volume *sum) {
    sum->count += row->cells[adder->count_column].number;
    sum->bytes += row->cells[adder->bytes_column].number;
}

static bool add_row(struct table_sink *sink, const struct table_row *row) {
    struct adder *adder = (struct adder *)sink;
    add_volume(adder, row, &adder->total);
    for (size_t end = 0; adder->by_rank && end < 2; end++)
        add_volume(adder, row, &adder->by_rank[(size_t)row->cells[end].number]);
    return true;
}

static void ignore_end(struct table_sink *sink, uint64_t rows) {
    (void)sink, (void)rows;
}

static struct volume sum_report(const struct report *report, const struct report_request *request,
                                struct adder adder) {
    adder.sink = (struct table_sink){find_columns, add_row, ignore_end};
    report_run(report, request, &adder.sink);
    return adder.total;
}

static void measure(const struct report_request *request, unsigned run,
                    struct volume_change changes[KINDS]) {
    size_t ranks = request->trace->definitions->ranks.count;
    struct volume *by_rank = memory_new(ranks, sizeof *by_rank);
    changes[MESSAGES].volumes[run] = sum_report(
        &matrix_report, request,
        (struct adder){.count_name = "messages", .bytes_name = "bytes", .by_rank = by_rank});
    struct volume *busiest = &changes[BUSIEST_RANK].volumes[run];
    for (const struct volume *rank = by_rank; rank < by_rank + ranks; rank++)
        if (rank->count > busiest->count ||
            (rank->count == busiest->count && rank->bytes > busiest->bytes))
            *busiest = *rank;
    free(by_rank);
    changes[COLLECTIVES].volumes[run] =
        sum_report(&collectives_report, request,
                   (struct adder){.count_name = "calls", .bytes_name = "bytes_sent"});
    changes[TRANSFERS].volumes[run] =
        sum_report(&transfers_report, request,
                   (struct adder){.count_name = "operations", .bytes_name = "bytes"});
}

static double bytes_growth(const struct volume_change *change) {
    return (double)change->volumes[RUN_B].bytes - (double)change->volumes[RUN_A].bytes;
}

static double count_growth(const struct volume_change *change) {
    return (double)change->volumes[RUN_B].count - (double)change->volumes[RUN_A].count;
}

static int compare_growth(const void *left, const void *right) {
    const struct volume_change *a = left;
    const struct volume_change *b = right;
    int order = COMPARE(fabs(bytes_growth(b)), fabs(bytes_growth(a)));
    if (order == 0)
        order = COMPARE(fabs(count_growth(b)), fabs(count_growth(a)));
    return order ? order : COMPARE(a->kind, b->kind);
}

void traffic_changes_describe(struct table_schema *schema) {
    schema_add(schema, "traffic", CELL_TEXT);
    schema_add_change(schema, "a_count", "b_count", "change_count", CELL_COUNT);
    schema_add_change(schema, "a_bytes", "b_bytes", "change_bytes", CELL_BYTES);
    schema->measure = "change_bytes";
    schema->if_empty = "No communication in either selection.";
}

uint64_t traffic_changes_run(const struct runs *runs, struct table_sink *sink) {
    struct volume_change changes[KINDS] = {
        {.kind = MESSAGES}, {.kind = BUSIEST_RANK}, {.kind = COLLECTIVES}, {.kind = TRANSFERS}};
    for (unsigned run = 0; run < RUNS; run++)
        measure(&runs->requests[run], run, changes);
    qsort(changes, KINDS, sizeof *changes, compare_growth);
    uint64_t rows = 0;
    bool wants_more = true;
    for (const struct volume_change *change = changes; change < changes + KINDS; change++) {
        if (change->volumes[RUN_A].count + change->volumes[RUN_B].count == 0)
            continue;
        struct table_row row;
        row_start(&row, (struct target){.kind = TARGET_NONE});
        row_text(&row, kind_names[change->kind]);
        row_number(&row, change->volumes[RUN_A].count);
        row_number(&row, change->volumes[RUN_B].count);
        row_real(&row, count_growth(change));
        row_number(&row, change->volumes[RUN_A].bytes);
        row_number(&row, change->volumes[RUN_B].bytes);
        row_real(&row, bytes_growth(change));
        wants_more = wants_more && sink->row(sink, &row);
        rows++;
    }
    return rows;
}
