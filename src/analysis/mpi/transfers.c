/* One-sided operations by origin and target, whichever way their data flows. */
#include "analysis/mpi/pairs.h"
#include "analysis/mpi/traffic.h"
#include "index/mpi/links.h"

enum { KINDS = LINK_ATOMIC + 1 };
_Static_assert((int)KINDS <= PAIR_MOST_KINDS, "a row has room for each kind");

/* The list's nodes do not tell the kinds apart, so the links are read one by one. */
static void sum_links(const struct report_request *request, const struct message_list *list,
                      struct traffic_sums *sums) {
    struct range window = request->selection->window;
    struct message_reader reader = message_reader_at(list, window.begin);
    struct message link;
    while (!cancelled(request->cancel) && message_read(&reader, &link) && link.sent < window.end) {
        uint32_t target = rank_of(request->trace->definitions, link.receiver);
        struct traffic traffic = traffic_of(&link, target * KINDS + link.tag);
        traffic_add(sums, &traffic);
    }
}

static void fill_row(const struct traffic *by_kind, struct row_writer *out) {
    struct traffic all = {0};
    for (unsigned kind = 0; kind < KINDS; kind++) {
        row_number(out, by_kind[kind].count);
        traffic_merge(&all, &by_kind[kind]);
    }
    traffic_fill_row(&all, out);
}

const struct pair_source transfer_pairs = {true, KINDS, sum_links, fill_row};

static void describe(const struct report_request *request, struct table_schema *schema) {
    pairs_describe(request, "origin", "target", schema);
    schema_add(schema, "puts", CELL_COUNT)->optional = true;
    schema_add(schema, "gets", CELL_COUNT)->optional = true;
    schema_add(schema, "atomics", CELL_COUNT)->optional = true;
    traffic_describe_as(schema, "operations");
    schema->if_empty = "No one-sided transfers in this selection.";
}

static void run(const struct report_request *request, struct row_writer *out) {
    pairs_run(&transfer_pairs, request, out);
}

const struct report transfers_report = {
    .name = "transfers",
    .summary = "One-sided puts, gets and atomics per pair of ranks",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_RANK) | GROUP_BY_BIT(GROUP_BY_NODE),
};
