#include "tests/support/reference/brute_force_counters.h"

#include "tests/support/reference/oracle.h"

#include <math.h>
#include <string.h>

struct listening {
    struct counter_brute_force *brute_force;
    uint32_t lane;
    struct map series_by_place;
};

static long double stored_value(uint64_t type, uint64_t bits) {
    OTF2_MetricValue value = {.unsigned_int = bits};
    if (type == OTF2_TYPE_DOUBLE)
        return value.floating_point;
    return type == OTF2_TYPE_INT64 ? (long double)value.signed_int : (long double)bits;
}

static void listen(void *context, const struct oracle_event *event) {
    struct listening *listening = context;
    struct counter_brute_force *brute_force = listening->brute_force;
    if (!event->name || strcmp(event->name, "Metric") != 0)
        return;
    for (uint32_t place = 0; place < event->fields[1]; place++) {
        const struct glossary_member *member =
            glossary_member(&brute_force->glossary, event->fields[0], place);
        long double stored =
            stored_value(event->fields[2 + 2 * place], event->fields[3 + 2 * place]);
        if (!member || !isfinite(stored))
            continue;
        uint64_t key = map_pair((uint32_t)event->fields[0], place);
        if (map_add(&listening->series_by_place, key, brute_force->series.count))
            array_push(&brute_force->series,
                       (struct brute_force_series){.lane = listening->lane, .member = *member});
        struct brute_force_series *series =
            &brute_force->series.items[map_get(&listening->series_by_place, key)];
        array_push(&series->samples, (struct brute_force_sample){event->time, stored});
    }
}

struct counter_brute_force counter_brute_force_read(const struct trace *trace, const char *anchor) {
    OTF2_Reader *reader = oracle_open(anchor);
    struct counter_brute_force brute_force = {.trace = trace, .glossary = glossary_read(reader)};
    array_each(member, &brute_force.glossary.members)
        if (strstr(trace->definitions->creator, "lo2s") &&
            member->mode == OTF2_METRIC_ACCUMULATED_LAST)
            member->mode = OTF2_METRIC_ACCUMULATED_START;
    for (uint32_t lane = 0;
         brute_force.glossary.members.count && lane < trace->definitions->lanes.count; lane++) {
        struct listening listening = {.brute_force = &brute_force, .lane = lane};
        oracle_read(reader, anchor, trace->definitions->lanes.items[lane].location, listen,
                    &listening);
        map_free(&listening.series_by_place);
    }
    OTF2_Reader_Close(reader);
    return brute_force;
}

void counter_brute_force_free(struct counter_brute_force *brute_force) {
    array_each(series, &brute_force->series)
        array_free(&series->samples);
    array_free(&brute_force->series);
    glossary_free(&brute_force->glossary);
}

struct summing {
    struct range window;
    struct brute_force_figures figures;
    long double time;
    long double integral;
    long double sample_sum;
};

static void widen(struct brute_force_measure *measure, long double value) {
    measure->least = fminl(measure->least, value);
    measure->most = fmaxl(measure->most, value);
}

static void add_line(struct summing *sum, struct range span, long double from, long double to,
                     long double increase) {
    long double length = range_length(span);
    long double inside = range_overlap(span, sum->window);
    if (length == 0 && range_holds(sum->window, span.begin))
        sum->figures.increase += increase;
    if (inside == 0)
        return;
    long double skipped = LARGER(span.begin, sum->window.begin) - span.begin;
    long double first = from + (to - from) * skipped / length;
    long double last = from + (to - from) * (skipped + inside) / length;
    sum->time += inside;
    sum->integral += (first + last) / 2 * inside;
    sum->figures.increase += increase * inside / length;
    widen(&sum->figures.value, first);
    widen(&sum->figures.value, last);
    widen(&sum->figures.rate, increase / length);
}

static void add_pair(struct summing *sum, const struct glossary_member *member,
                     const struct brute_force_sample *pair) {
    struct range span = {pair[0].time, pair[1].time};
    long double a = pair[0].stored * member->scale;
    long double b = pair[1].stored * member->scale;
    long double change = (pair[1].stored - pair[0].stored) * member->scale;
    switch (member->mode) {
    case OTF2_METRIC_ACCUMULATED_START:
    case OTF2_METRIC_ACCUMULATED_POINT:
        add_line(sum, span, a, b, change);
        break;
    case OTF2_METRIC_ABSOLUTE_POINT:
    case OTF2_METRIC_ABSOLUTE_NEXT:
        add_line(sum, span, a, a, change);
        break;
    case OTF2_METRIC_ABSOLUTE_LAST:
        add_line(sum, span, b, b, change);
        break;
    case OTF2_METRIC_ACCUMULATED_NEXT:
    case OTF2_METRIC_RELATIVE_NEXT:
        add_line(sum, span, a, a, a);
        break;
    default:
        add_line(sum, span, b, b, b);
    }
}

static void add_series(struct summing *sum, const struct brute_force_series *series,
                       ticks trace_end) {
    array_each(sample, &series->samples) {
        long double value = sample->stored * series->member.scale;
        if (sample > series->samples.items)
            add_pair(sum, &series->member, sample - 1);
        if (sample == array_last(&series->samples) &&
            series->member.mode == OTF2_METRIC_ABSOLUTE_NEXT)
            add_line(sum, (struct range){sample->time, trace_end}, value, value, 0);
        sum->figures.largest_sample = LARGER(sum->figures.largest_sample, fabsl(value));
        if (range_holds(sum->window, sample->time)) {
            sum->figures.samples++;
            sum->sample_sum += value;
            widen(&sum->figures.value, value);
        }
    }
}

struct brute_force_figures
counter_brute_force_figures(const struct counter_brute_force *brute_force, const char *name,
                            uint32_t rank, struct range window) {
    const struct definitions *definitions = brute_force->trace->definitions;
    struct brute_force_measure none = {INFINITY, NAN, -INFINITY};
    struct summing sum = {.window = window, .figures = {.value = none, .rate = none}};
    struct brute_force_figures *figures = &sum.figures;
    uint32_t counted_lane = NONE;
    array_each(series, &brute_force->series) {
        if (strcmp(series->member.name, name) != 0 ||
            (rank != NONE && rank_of(definitions, series->lane) != rank))
            continue;
        long double before = sum.time + (long double)figures->samples;
        add_series(&sum, series, trace_range(brute_force->trace).end);
        figures->is_absolute =
            (series->member.mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ABSOLUTE;
        if (sum.time + (long double)figures->samples > before && series->lane != counted_lane) {
            figures->lanes++;
            counted_lane = series->lane;
        }
    }
    long double per_second = definitions->ticks_per_second;
    figures->rate.least *= per_second;
    figures->rate.most *= per_second;
    if (sum.time > 0) {
        figures->rate.mean = figures->increase / sum.time * per_second;
        figures->value.mean = sum.integral / sum.time;
    } else if (figures->samples > 0) {
        figures->value.mean = sum.sample_sum / (long double)figures->samples;
    }
    return *figures;
}
