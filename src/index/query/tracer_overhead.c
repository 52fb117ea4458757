#include "index/query/tracer_overhead.h"

#include "base/text/units.h"
#include "index/query/events.h"
#include "model/intervals.h"
#include "otf2/events/fields.h"

struct periods {
    ARRAY(struct range) spans;
    struct intervals intervals;
    /* These figures cover only the spans that this lane's own records began. */
    uint64_t count;
    ticks first;
    uint128 length;
};

struct lane_tracer_overheads {
    struct periods of_kind[TRACER_OVERHEAD_KINDS];
};

struct reading {
    struct index *index;
    const struct rank *process;
    struct lane_tracer_overheads *lanes; /* By lane of that process. */
    anomaly_list *anomalies;             /* NULL unless the trace is being loaded. */
    uint32_t off_lane; /* Where measurement was turned off; NONE while it is on. */
    ticks off_since;
};

static void add_period(const struct reading *reading, enum tracer_overhead_kind kind, uint32_t lane,
                       struct range span, bool is_own) {
    struct periods *periods = &reading->lanes[lane - reading->process->first_lane].of_kind[kind];
    array_push(&periods->spans, span);
    if (!is_own)
        return;
    if (periods->count++ == 0)
        periods->first = span.begin;
    periods->length += range_length(span);
}

/* One thread turns measurement off for its whole process. With NO_TIME, it stays off. */
static void end_off_period(struct reading *reading, ticks end) {
    for (uint32_t i = 0; reading->off_lane != NONE && i < reading->process->lane_count; i++) {
        uint32_t lane = reading->process->first_lane + i;
        const struct tree *tree = index_tree(reading->index, lane);
        if (tree_leaf_count(tree) == 0)
            continue;
        struct range span = {reading->off_since, end == NO_TIME ? tree_range(tree).end : end};
        if (span.end >= span.begin)
            add_period(reading, TRACER_OVERHEAD_OFF, lane, span, lane == reading->off_lane);
    }
    reading->off_lane = NONE;
}

/* tview record lets no program turn measurement off. It does so itself when it cannot write on. */
static void note_truncation(const struct reading *reading, ticks time) {
    for (uint32_t i = 0; reading->anomalies && i < reading->process->lane_count; i++) {
        uint32_t lane = reading->process->first_lane + i;
        note_file_anomaly(reading->index, reading->anomalies,
                          (struct anomaly){ANOMALY_TRUNCATED, lane, 1, time, NULL},
                          "the recording stopped before the run ended");
        atomic_store(&reading->index->lanes[lane].damaged, true);
    }
}

static void take_record(struct reading *reading, const struct lane_event *found) {
    struct tracer_overhead_event record;
    ticks time = found->event->time;
    if (!read_tracer_overhead(found->batch, found->event, &record))
        return;
    if (record.action == TRACER_FLUSHES) {
        add_period(reading, TRACER_OVERHEAD_FLUSH, found->lane, (struct range){time, record.end},
                   true);
    } else if (record.action == TRACER_TURNS_ON) {
        end_off_period(reading, time);
    } else if (reading->index->definitions->habits.turns_off_for_good) {
        note_truncation(reading, time);
    } else if (reading->off_lane == NONE) {
        reading->off_lane = found->lane;
        reading->off_since = time;
    }
}

static void finish_periods(const struct reading *reading, uint32_t lane,
                           enum tracer_overhead_kind kind) {
    struct periods *periods = &reading->lanes[lane - reading->process->first_lane].of_kind[kind];
    periods->intervals =
        intervals_over(periods->spans.items, periods->spans.count, sizeof *periods->spans.items);
    if (periods->count == 0 || !reading->anomalies)
        return;
    double seconds = seconds_of(reading->index->definitions, periods->length);
    struct anomaly anomaly = {
        .kind = kind == TRACER_OVERHEAD_FLUSH ? ANOMALY_BUFFER_FLUSH : ANOMALY_MEASUREMENT_OFF,
        .lane = lane,
        .count = periods->count,
        .first = periods->first,
        .detail = string_format("%s in all", format_duration(seconds).text),
    };
    anomaly_add(reading->anomalies, anomaly);
}

static void read_rank(struct index *index, uint32_t rank, struct lane_tracer_overheads *lanes,
                      anomaly_list *anomalies, const cancel_token *cancel) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct reading reading = {index, process, lanes, anomalies, NONE, 0};
    struct event_iterator events =
        events_of_rank(index, rank, kind_bit(EVENT_TRACER_OVERHEAD), cancel);
    events_each(next, &events)
        take_record(&reading, next);
    events_close(&events);
    end_off_period(&reading, NO_TIME);
    rank_each_lane(lane, process)
        for (unsigned kind = 0; kind < TRACER_OVERHEAD_KINDS; kind++)
            finish_periods(&reading, lane, kind);
}

static void build_rank(struct query *query, uint32_t rank, void *entries) {
    read_rank(query->index, rank, entries, NULL, query->cancel);
}

static void free_lane(void *entry) {
    struct lane_tracer_overheads *lane = entry;
    for (unsigned kind = 0; kind < TRACER_OVERHEAD_KINDS; kind++) {
        intervals_free(&lane->of_kind[kind].intervals);
        array_free(&lane->of_kind[kind].spans);
    }
}

void tracer_overheads_note(struct index *index, uint32_t rank, anomaly_list *anomalies,
                           const cancel_token *cancel) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    kind_mask kinds = 0;
    rank_each_lane(lane, process)
        kinds |= tree_kinds(index_tree(index, lane));
    if (!(kinds & kind_bit(EVENT_TRACER_OVERHEAD)))
        return;
    struct lane_tracer_overheads *lanes = memory_new(process->lane_count, sizeof *lanes);
    read_rank(index, rank, lanes, anomalies, cancel);
    for (uint32_t i = 0; i < process->lane_count; i++)
        free_lane(&lanes[i]);
    free(lanes);
}

/* Loading has counted them among the anomalies. */
bool tracer_overheads_present(const struct index *index) {
    for (size_t i = 0; atomic_load(&index->complete) && i < index->anomalies.count; i++)
        if (index->anomalies.items[i].kind == ANOMALY_BUFFER_FLUSH ||
            index->anomalies.items[i].kind == ANOMALY_MEASUREMENT_OFF)
            return true;
    return false;
}

static const struct intervals *intervals_of(const struct index *index, uint32_t lane,
                                            enum tracer_overhead_kind kind) {
    static const struct intervals empty;
    static const struct side_table table = {.id = SIDE_TRACER_OVERHEAD,
                                            .kinds = kind_bit(EVENT_TRACER_OVERHEAD),
                                            .entry_size = sizeof(struct lane_tracer_overheads),
                                            .build = build_rank,
                                            .free = free_lane};
    const struct lane_tracer_overheads *own = side_table_entry(index, &table, lane, NULL);
    return own ? &own->of_kind[kind].intervals : &empty;
}

struct forwarding {
    enum tracer_overhead_kind kind;
    tracer_overhead_handler *handle;
    void *context;
};

static bool forward(void *context, const void *span) {
    const struct forwarding *forwarding = context;
    return forwarding->handle(forwarding->context, forwarding->kind, *(const struct range *)span);
}

bool tracer_overheads_overlapping(const struct index *index, uint32_t lane, struct range range,
                                  tracer_overhead_handler *handle, void *context) {
    for (unsigned kind = 0; kind < TRACER_OVERHEAD_KINDS; kind++)
        if (!intervals_overlapping(intervals_of(index, lane, kind), range, forward,
                                   &(struct forwarding){kind, handle, context}))
            return false;
    return true;
}

static bool stop_at_first(void *context, const void *span) {
    (void)context, (void)span;
    return false;
}

void tracer_overheads_mark_bins(const struct index *index, uint32_t lane, const struct bins *bins,
                                uint8_t *kinds) {
    for (unsigned kind = 0; kind < TRACER_OVERHEAD_KINDS; kind++) {
        const struct intervals *intervals = intervals_of(index, lane, kind);
        for (uint32_t bin = 0; intervals->count > 0 && bin < bins->count; bin++)
            if (!intervals_overlapping(intervals, bins_range(bins, bin), stop_at_first, NULL))
                kinds[bin] |= (uint8_t)TRACER_OVERHEAD_BIT(kind);
    }
}
