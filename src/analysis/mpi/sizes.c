/* Messages by size, in classes from one power of two to the next. */
#include "analysis/mpi/traffic.h"
#include "analysis/owner.h"

#include <stdlib.h>

/* A size's class is the number of its bits. */
enum { SIZE_BITS = 64, SIZE_CLASSES = SIZE_BITS + 1 };

struct histograms {
    pthread_mutex_t lock;
    struct traffic **by_owner; /* Each NULL, or by class. */
    uint64_t messages;
};

static void describe(const struct report_request *request, struct table_schema *schema) {
    owner_describe(request, schema);
    schema_add(schema, "from_bytes", CELL_BYTES)->names_row = true;
    schema_add(schema, "below_bytes", CELL_BYTES)->names_row = true;
    traffic_describe(schema);
    schema_add(schema, "share", CELL_RATIO);
    schema->measure = "messages";
}

static void count_lane(const struct report_request *request, uint32_t lane, struct query *query,
                       void *context) {
    struct histograms *histograms = context;
    struct range window = request->selection->window;
    struct traffic classes[SIZE_CLASSES] = {0};
    uint64_t count = 0;
    struct message_reader reader =
        message_reader_at(index_messages(query->index, lane), window.begin);
    for (struct message message; message_read(&reader, &message) && message.sent < window.end;) {
        if (!request_holds_lane(request, message.receiver))
            continue;
        struct traffic one = traffic_of(&message, 0);
        traffic_merge(&classes[message.bytes ? SIZE_BITS - __builtin_clzll(message.bytes) : 0],
                      &one);
        count++;
    }
    if (count == 0)
        return;
    pthread_mutex_lock(&histograms->lock);
    struct traffic **sums = &histograms->by_owner[owner_of_lane(request, lane)];
    if (!*sums)
        *sums = memory_new(SIZE_CLASSES, sizeof **sums);
    for (size_t bits = 0; bits < SIZE_CLASSES; bits++)
        traffic_merge(&(*sums)[bits], &classes[bits]);
    histograms->messages += count;
    pthread_mutex_unlock(&histograms->lock);
}

/* Empty classes between the others are rows too, as in any histogram. */
static void hand_over(const struct histograms *histograms, uint32_t owner, struct row_writer *out) {
    const struct traffic *classes = histograms->by_owner[owner];
    unsigned first = 0;
    unsigned end = SIZE_CLASSES;
    while (classes[first].count == 0)
        first++;
    while (classes[end - 1].count == 0)
        end--;
    for (unsigned bits = first; bits < end; bits++) {
        uint128 below = (uint128)1 << bits;
        struct range sizes = {(uint64_t)(below / 2), (uint64_t)SMALLER(below, UINT64_MAX)};
        owner_start_row(out, owner, (struct target){.kind = TARGET_SIZES, .span = sizes});
        row_number(out, below / 2);
        row_number(out, below);
        traffic_fill_row(&classes[bits], out);
        row_real(out, (double)classes[bits].count / (double)histograms->messages);
        row_end(out);
    }
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct definitions *definitions = request->trace->definitions;
    size_t owners = definitions->lanes.count + definitions->ranks.count;
    struct histograms histograms = {PTHREAD_MUTEX_INITIALIZER,
                                    memory_new(owners, sizeof *histograms.by_owner), 0};
    request_each_lane(request, request->trace->index, count_lane, &histograms);
    for (uint32_t owner = 0; owner < owners; owner++) {
        if (histograms.by_owner[owner])
            hand_over(&histograms, owner, out);
        free(histograms.by_owner[owner]);
    }
    free(histograms.by_owner);
}

const struct report sizes_report = {
    .name = "sizes",
    .summary = "Messages by size",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_BY_OWNER,
};
