/* How much two runs communicate. Declared in compare.h. */
#include "analysis/compare/compare.h"

#include "analysis/mpi/pairs.h"
#include "analysis/mpi/traffic.h"

#include <math.h>

enum kind { MESSAGES, BUSIEST_RANK, COLLECTIVES, TRANSFERS, KINDS };

static const char *const kind_names[KINDS] = {"messages", "busiest_rank", "collectives",
                                              "transfers"};

struct volume_change {
    enum kind kind;
    struct volume volumes[RUNS];
};

struct pair_volumes {
    struct volume total;
    struct volume *by_rank; /* A pair counts for both of its ends. NULL if not wanted. */
};

static void add_traffic(struct volume *volume, const struct pair *pair) {
    for (size_t kind = 0; kind < PAIR_MOST_KINDS; kind++) {
        volume->count += pair->by_kind[kind].count;
        volume->bytes += pair->by_kind[kind].bytes;
    }
}

static void add_pair(void *context, const struct pair *pair) {
    struct pair_volumes *volumes = context;
    add_traffic(&volumes->total, pair);
    if (volumes->by_rank) {
        add_traffic(&volumes->by_rank[pair->sender], pair);
        add_traffic(&volumes->by_rank[pair->receiver], pair);
    }
}

static struct volume pairs_volume(const struct pair_source *source,
                                  const struct report_request *request, struct volume *by_rank) {
    struct pair_volumes volumes = {.by_rank = by_rank};
    pairs_visit(source, request, add_pair, &volumes);
    return volumes.total;
}

static void measure(const struct report_request *request, unsigned run,
                    struct volume_change changes[KINDS]) {
    size_t ranks = request->trace->definitions->ranks.count;
    struct volume *by_rank = memory_new(ranks, sizeof *by_rank);
    changes[MESSAGES].volumes[run] = pairs_volume(&message_pairs, request, by_rank);
    struct volume *busiest = &changes[BUSIEST_RANK].volumes[run];
    for (const struct volume *rank = by_rank; rank < by_rank + ranks; rank++)
        if (rank->count > busiest->count ||
            (rank->count == busiest->count && rank->bytes > busiest->bytes))
            *busiest = *rank;
    free(by_rank);
    changes[COLLECTIVES].volumes[run] = collectives_volume(request);
    changes[TRANSFERS].volumes[run] = pairs_volume(&transfer_pairs, request, NULL);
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

void traffic_changes_run(const struct runs *runs, struct row_writer *out) {
    struct volume_change changes[KINDS] = {
        {.kind = MESSAGES}, {.kind = BUSIEST_RANK}, {.kind = COLLECTIVES}, {.kind = TRANSFERS}};
    for (unsigned run = 0; run < RUNS; run++)
        measure(&runs->requests[run], run, changes);
    qsort(changes, KINDS, sizeof *changes, compare_growth);
    for (const struct volume_change *change = changes; change < changes + KINDS; change++) {
        if (change->volumes[RUN_A].count + change->volumes[RUN_B].count == 0)
            continue;
        row_start(out, (struct target){.kind = TARGET_NONE});
        row_text(out, kind_names[change->kind]);
        row_number(out, change->volumes[RUN_A].count);
        row_number(out, change->volumes[RUN_B].count);
        row_real(out, count_growth(change));
        row_number(out, change->volumes[RUN_A].bytes);
        row_number(out, change->volumes[RUN_B].bytes);
        row_real(out, bytes_growth(change));
        row_end(out);
    }
}
