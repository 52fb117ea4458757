#include "analysis/profile/durations.h"

#include "base/keyed.h"
#include "index/tasks/task_calls.h"
#include "index/tasks/tasks.h"

#include <string.h>

enum { NANOSECONDS = 1000000000, TICK_BITS = 64 };

struct duration_class {
    uint128 total;
    uint64_t calls;
    ticks shortest;
    ticks longest;
    struct target longest_call;
};

struct distribution {
    const char *name;
    uint32_t region;
    uint128 total;
    uint32_t places[DURATION_CLASSES]; /* In `classes`, plus one. */
};

struct distributions {
    KEYED(struct distribution) regions;
    ARRAY(struct duration_class) classes;
};

struct totals {
    const struct report_request *request;
    uint128 starts[DURATION_CLASSES + 1]; /* In ticks. */
    uint8_t least_class[TICK_BITS + 1];   /* By the number of bits in a length. */
    pthread_mutex_t lock;
    struct distributions all;
};

struct lane_totals {
    const struct totals *totals;
    uint32_t lane;
    struct distributions found;
};

static uint64_t class_nanoseconds(unsigned bucket) {
    static const unsigned steps[] = {1, 2, 5};
    uint64_t start = bucket ? steps[(bucket - 1) % COUNT_OF(steps)] : 0;
    for (unsigned above = COUNT_OF(steps); above < bucket; above += COUNT_OF(steps))
        start *= 10;
    return start;
}

double duration_class_seconds(unsigned bucket) {
    return (double)class_nanoseconds(bucket) / NANOSECONDS;
}

static unsigned class_from(const struct totals *totals, unsigned bucket, ticks length) {
    while (totals->starts[bucket + 1] <= length)
        bucket++;
    return bucket;
}

static void lay_out_classes(struct totals *totals) {
    uint128 per_second = totals->request->trace->definitions->ticks_per_second;
    for (unsigned bucket = 0; bucket < DURATION_CLASSES; bucket++)
        totals->starts[bucket] =
            (class_nanoseconds(bucket) * per_second + NANOSECONDS - 1) / NANOSECONDS;
    totals->starts[DURATION_CLASSES] = ~(uint128)0;
    for (unsigned bits = 1; bits <= TICK_BITS; bits++)
        totals->least_class[bits] = (uint8_t)class_from(totals, 0, (ticks)1 << (bits - 1));
}

static struct duration_class *class_at(struct distributions *set, uint32_t region,
                                       unsigned bucket) {
    uint32_t *place =
        &keyed_at(&set->regions, region, (struct distribution){.region = region})->places[bucket];
    if (*place == 0) {
        array_push(&set->classes, (struct duration_class){.shortest = UINT64_MAX});
        *place = (uint32_t)set->classes.count;
    }
    return &set->classes.items[*place - 1];
}

static bool count_listed_call(void *context, const struct listed_call *call) {
    struct lane_totals *lane = context;
    const struct totals *totals = lane->totals;
    uint32_t region = paths_get(totals->request->trace->index->paths, call->path)->region;
    if (region_is_copy(region))
        return true;
    ticks length = call->length;
    unsigned least = totals->least_class[length ? TICK_BITS - __builtin_clzll(length) : 0];
    struct duration_class *bucket =
        class_at(&lane->found, region, class_from(totals, least, length));
    if (bucket->calls++ == 0 || length > bucket->longest) {
        bucket->longest = length;
        bucket->longest_call = call_target(call->lane, call->path, call->enter);
    }
    bucket->shortest = SMALLER(bucket->shortest, length);
    bucket->total += length;
    return true;
}

static void count_call(void *context, const struct open_call *call, ticks end) {
    uint32_t lane = ((const struct lane_totals *)context)->lane;
    count_listed_call(
        context,
        &(struct listed_call){lane, call->path, {call->begin, end}, call->step, end - call->begin});
}

static void merge_class(struct duration_class *sum, const struct duration_class *more) {
    if (sum->calls == 0 || more->longest > sum->longest ||
        (more->longest == sum->longest &&
         more->longest_call.first_lane < sum->longest_call.first_lane)) {
        sum->longest = more->longest;
        sum->longest_call = more->longest_call;
    }
    sum->calls += more->calls;
    sum->total += more->total;
    sum->shortest = SMALLER(sum->shortest, more->shortest);
}

static void distributions_free(struct distributions *set) {
    keyed_free(&set->regions);
    array_free(&set->classes);
}

static void count_lane(const struct report_request *request, uint32_t number, struct query *query,
                       void *context) {
    struct totals *totals = context;
    struct lane_totals lane = {.totals = totals, .lane = number};
    struct range window = request->selection->window;
    if (leads_task_lanes(query->index, lane.lane))
        task_calls_in_window(query->index, rank_of(query->index->definitions, lane.lane), window,
                             count_listed_call, &lane, query->cancel);
    else if (!index_switches(query->index, lane.lane))
        calls_in_window(query, lane.lane, window,
                        &(struct call_scan){.handle = count_call, .context = &lane});
    pthread_mutex_lock(&totals->lock);
    array_each(region, &lane.found.regions)
        for (unsigned bucket = 0; bucket < DURATION_CLASSES; bucket++)
            if (region->places[bucket])
                merge_class(class_at(&totals->all, region->region, bucket),
                            &lane.found.classes.items[region->places[bucket] - 1]);
    pthread_mutex_unlock(&totals->lock);
    distributions_free(&lane.found);
}

static int compare_regions(const void *left, const void *right) {
    const struct distribution *a = left;
    const struct distribution *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

void durations_describe(const struct report_request *request, struct table_schema *schema) {
    schema_add_region(schema, "region", request);
    schema_add(schema, "group", CELL_TEXT)->spare = true;
    schema_add(schema, "from_s", CELL_SECONDS)->names_row = true;
    schema_add(schema, "below_s", CELL_SECONDS)->names_row = true;
    schema_add(schema, "calls", CELL_COUNT);
    schema_add(schema, "total_s", CELL_LENGTH);
    schema_add(schema, "shortest_s", CELL_LENGTH);
    schema_add(schema, "longest_s", CELL_LENGTH);
    schema->measure = "calls";
}

static void hand_over(const struct totals *totals, const struct distribution *region,
                      unsigned bucket, struct row_writer *out) {
    const struct duration_class *figures = &totals->all.classes.items[region->places[bucket] - 1];
    const struct definitions *definitions = totals->request->trace->definitions;
    row_start(out, figures->longest_call);
    row_text(out, region->name);
    row_text(out, group_names[definitions->regions.items[region->region].group]);
    row_real(out, duration_class_seconds(bucket));
    row_real(out, duration_class_seconds(bucket + 1))->absent = bucket + 1 == DURATION_CLASSES;
    row_number(out, figures->calls);
    row_number(out, figures->total);
    row_number(out, figures->shortest);
    row_number(out, figures->longest);
    row_end(out);
}

void durations_run(const struct report_request *request, struct row_writer *out) {
    const struct trace *trace = request->trace;
    struct totals totals = {.request = request, .lock = PTHREAD_MUTEX_INITIALIZER};
    lay_out_classes(&totals);
    request_each_lane(request, trace->index, count_lane, &totals);
    array_each(region, &totals.all.regions) {
        region->name = trace->definitions->regions.items[region->region].name;
        for (unsigned bucket = 0; bucket < DURATION_CLASSES; bucket++)
            if (region->places[bucket])
                region->total += totals.all.classes.items[region->places[bucket] - 1].total;
    }
    array_sort(&totals.all.regions, compare_regions);

    array_each(region, &totals.all.regions)
        for (unsigned bucket = 0; bucket < DURATION_CLASSES; bucket++)
            if (region->places[bucket] && row_offer(out))
                hand_over(&totals, region, bucket, out);
    distributions_free(&totals.all);
}
