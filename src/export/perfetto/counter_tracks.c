/* Writes a lane's counters. Declared in trace_events.h. */
#include "export/perfetto/trace_events.h"

#include "base/keyed.h"
#include "index/metrics/counter_bins.h"
#include "index/query/events.h"
#include "otf2/events/metrics.h"

#include <inttypes.h>
#include <math.h>

struct counter_track {
    char *name; /* As JSON. */
    ticks time; /* Of the latest sample. */
    struct counter_sample latest;
    double carried; /* An increase that took no time, for the next stretch. */
    bool started;   /* It has a value in the output. */
};

struct tracker {
    struct trace_events *events;
    const struct definitions *definitions;
    uint32_t lane;
    track where;
    struct range window;
    KEYED(struct counter_track) tracks; /* By series. */
    struct map series_per_counter;
};

static bool is_rate(const struct counter *counter) {
    return counter->mode.kind != COUNTER_ABSOLUTE;
}

/* Tracks belong to a process and are told apart by name. */
static char *track_name(struct tracker *tracker, uint32_t index) {
    const struct definitions *definitions = tracker->definitions;
    const struct counter *counter = &definitions->counters.items[index];
    const struct lane *lane = &definitions->lanes.items[tracker->lane];
    buffer name = {0};
    buffer_add(&name, counter->name);
    if (*counter->unit)
        buffer_format(&name, " in %s%s", counter->unit, is_rate(counter) ? "/s" : "");
    else if (is_rate(counter))
        buffer_add(&name, " per second");
    if (definitions->ranks.items[lane->rank].lane_count > 1)
        buffer_format(&name, ", lane %" PRIu64, lane->location);
    map_add(&tracker->series_per_counter, index, 0);
    uint64_t number = map_get(&tracker->series_per_counter, index) + 1;
    map_put(&tracker->series_per_counter, index, number);
    if (number > 1)
        buffer_format(&name, ", series %" PRIu64, number);
    char *json = json_string(buffer_text(&name));
    array_free(&name);
    return json;
}

static void write_value(struct tracker *tracker, struct counter_track *plot, ticks time,
                        double value) {
    if (!isfinite(value))
        return;
    event_start(tracker->events, 'C', &tracker->where, time);
    buffer_format(&tracker->events->pending, ",\"name\":%s,\"args\":{\"value\":%.15g}}", plot->name,
                  value);
    plot->started = true;
}

/* Writes what holds from a track's latest sample until the next. */
static void add_sample(struct tracker *tracker, struct counter_track *plot, ticks time,
                       const struct counter_sample *sample) {
    const struct counter *counter = &tracker->definitions->counters.items[sample->counter];
    struct range span = {plot->time, time};
    struct stretch stretch = stretch_between(counter->mode, span, plot->latest.value, sample->value,
                                             sample_difference(sample, &plot->latest));
    double increase = plot->carried + stretch.increase;
    plot->carried = range_length(span) == 0 ? increase : 0;
    if (range_overlap(span, tracker->window) > 0) {
        double value = is_rate(counter)
                           ? increase / seconds_of(tracker->definitions, range_length(span))
                           : stretch.from;
        write_value(tracker, plot, LARGER(span.begin, tracker->window.begin), value);
    }
}

static void add_record(struct tracker *tracker, const struct lane_event *found) {
    const struct event *event = found->event;
    struct counter_sample samples[MOST_SAMPLES_PER_RECORD];
    size_t count = read_counter_samples(found->batch, event, samples);
    for (const struct counter_sample *sample = samples; sample < samples + count; sample++) {
        struct counter_track *plot =
            keyed_at(&tracker->tracks, sample->series, (struct counter_track){0});
        if (plot->name)
            add_sample(tracker, plot, event->time, sample);
        else
            plot->name = track_name(tracker, sample->counter);
        plot->time = event->time;
        plot->latest = *sample;
    }
}

/* After its last sample, a value stays and a rate falls to zero. */
static void finish_track(struct tracker *tracker, struct counter_track *plot) {
    const struct counter *counter = &tracker->definitions->counters.items[plot->latest.counter];
    bool holds_on = counter->mode.timing == TIMING_NEXT && plot->time < tracker->window.end;
    if (is_rate(counter)) {
        if (plot->started && plot->time < tracker->window.end)
            write_value(tracker, plot, plot->time, 0);
    } else if (holds_on || range_holds(tracker->window, plot->time)) {
        write_value(tracker, plot, LARGER(plot->time, tracker->window.begin), plot->latest.value);
    }
    free(plot->name);
}

void write_counter_tracks(struct trace_events *events, struct query *query, uint32_t lane,
                          struct range window) {
    const struct definitions *definitions = query->index->definitions;
    struct tracker tracker = {.events = events,
                              .definitions = definitions,
                              .lane = lane,
                              .where = track_of_lane(definitions, lane),
                              .window = window};
    /* The samples on either side of the window say what holds at its edges. */
    struct event_iterator records =
        events_of_lane(query, lane, kind_bit(EVENT_COUNTER), ALL_TIME, FORWARD);
    for (const struct lane_event *found; !events->write_error && (found = events_next(&records));)
        add_record(&tracker, found);
    array_each(each, &tracker.tracks)
        finish_track(&tracker, each);
    keyed_free(&tracker.tracks);
    map_free(&tracker.series_per_counter);
}
