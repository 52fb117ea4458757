/* The part of each class's time in which a lane waits for another. */
#include "render/timeline/parts.h"

#include "analysis/waits/diagnosis.h"
#include "render/charts/chart.h"

/* Finding the waits of so many events takes no longer than a frame or two. */
enum { MOST_EVENTS_FOR_AUTO = 2000000 };

bool timeline_shows_waits(const struct timeline *timeline, const struct view *view) {
    if (!trace_is_loaded(timeline->trace) || view->waits != SHOW_AUTO)
        return trace_is_loaded(timeline->trace) && view->waits == SHOW_ALWAYS;
    return view->critical_path || (view->chart.type && view->chart.type->report->finds_waits) ||
           trace_event_count(timeline->trace) <= MOST_EVENTS_FOR_AUTO;
}

void forget_sorted_waits(struct timeline *timeline) {
    for (size_t lane = 0; timeline->waits && lane < timeline->waits_lanes; lane++) {
        array_each(own, &timeline->waits[lane].classes) {
            if (own->spans.count > 0)
                overlay_free(&own->overlay);
            array_free(&own->spans);
        }
        array_free(&timeline->waits[lane].classes);
    }
    free(timeline->waits);
    timeline->waits = NULL;
}

/* CLASS_IDLE if a filter hides the call that waits: its time is then its caller's own. */
static unsigned class_of_wait(const struct classifier *classifier, struct query *query,
                              uint32_t lane, const struct wait *wait) {
    uint32_t region = paths_get(classifier->paths, wait->path)->region;
    if (query->index->call_masks) {
        position step = query_step_before(query, lane, wait->span.begin + 1);
        if (step == NO_POSITION)
            return CLASS_IDLE;
        const struct decoded_leaf *decoded = query_decode(query, lane, step / POSITIONS_PER_LEAF);
        if (paths_find_region(classifier->paths, decoded->steps[step % POSITIONS_PER_LEAF].path,
                              region) == NONE)
            return CLASS_IDLE;
    }
    return class_of_region(classifier, region);
}

/* Most lanes wait in one class only, and then the log's own overlay serves. */
static struct sorted_waits sort_waits(const struct timeline *timeline, struct query *query,
                                      uint32_t lane) {
    const struct lane_waits *log = &diagnosis_of(timeline->trace)->log->lanes[lane];
    struct classifier classifier = classifier_of(
        &timeline->palette.classes, query->index->definitions, query->index->paths, lane);
    uint8_t *classes = memory_new(log->waits.count, sizeof *classes);
    uint32_t present = 0;
    for (size_t i = 0; i < log->waits.count; i++) {
        classes[i] = (uint8_t)class_of_wait(&classifier, query, lane, &log->waits.items[i]);
        present |= 1U << classes[i];
    }
    struct sorted_waits sorted = {.is_made = true};
    for (uint32_t rest = present; rest;) {
        struct class_waits own = {.class_id = take_class(&rest), .overlay = log->overlay};
        for (size_t i = 0; present != 1U << own.class_id && i < log->waits.count; i++)
            if (classes[i] == own.class_id)
                array_push(&own.spans, log->waits.items[i].span);
        if (own.spans.count > 0)
            own.overlay = overlay_over(own.spans.items, own.spans.count, sizeof *own.spans.items);
        array_push(&sorted.classes, own);
    }
    free(classes);
    return sorted;
}

struct sampling {
    struct timeline *timeline;
    ticks *edges;
    struct class_times *waited; /* By band. */
};

static void add_lane(const struct sampling *sampling, size_t band, const struct sorted_waits *waits,
                     size_t lanes) {
    struct columns *waiting = &sampling->timeline->survey.bands.items[band].waiting;
    array_each(own, &waits->classes) {
        float *shares = columns_shares(waiting, own->class_id);
        if (!shares)
            continue;
        ticks *times = memory_new(waiting->count, sizeof *times);
        overlay_add_to_bins(&own->overlay, sampling->edges, waiting->count, times);
        for (uint32_t bin = 0; bin < waiting->count; bin++) {
            shares[bin] += (float)times[bin] /
                           (float)(sampling->edges[bin + 1] - sampling->edges[bin]) / (float)lanes;
            sampling->waited[band].of[own->class_id] += times[bin];
        }
        free(times);
    }
}

static void sample_band(void *context, size_t band, struct query *query) {
    const struct sampling *sampling = context;
    const struct timeline *timeline = sampling->timeline;
    struct band_survey *survey = &timeline->survey.bands.items[band];
    uint32_t depth;
    index_array lanes = band_lanes(timeline, band, &depth);
    uint32_t classes = 0;
    size_t with_events = 0;
    for (size_t i = 0; depth == INNERMOST && i < lanes.count; i++) {
        struct sorted_waits *waits = &timeline->waits[lanes.items[i]];
        if (!waits->is_made)
            *waits = sort_waits(timeline, query, lanes.items[i]);
        array_each(own, &waits->classes)
            classes |= 1U << own->class_id;
        with_events += index_tree(query->index, lanes.items[i])->events > 0;
    }
    survey->waiting = columns_new(timeline->layout.bins.count, classes & survey->columns.classes);
    for (size_t i = 0; classes && i < lanes.count; i++)
        add_lane(sampling, band, &timeline->waits[lanes.items[i]], with_events);
    array_free(&lanes);
}

void survey_waits(struct timeline *timeline, const struct view *view, const cancel_token *cancel) {
    struct survey *survey = &timeline->survey;
    const struct trace *trace = timeline->trace;
    if (timeline->palette.by_function || !timeline_shows_waits(timeline, view) ||
        !diagnosis_prepare(diagnosis_of(trace), cancel) || cancelled(cancel))
        return;
    if (!timeline->waits || timeline->waits_key != timeline->palette.key) {
        forget_sorted_waits(timeline);
        timeline->waits_lanes = trace->definitions->lanes.count;
        timeline->waits = memory_new(timeline->waits_lanes, sizeof *timeline->waits);
        timeline->waits_key = timeline->palette.key;
    }
    struct sampling sampling = {timeline, bins_edges(&timeline->layout.bins),
                                memory_new(survey->bands.count, sizeof *sampling.waited)};
    queries_run(trace->index, trace->threads, survey->bands.count, sample_band, &sampling, cancel);
    for (size_t class_id = 0; class_id < MOST_CLASSES; class_id++) {
        double sum = 0;
        for (size_t band = 0; band < survey->bands.count; band++)
            sum += (double)sampling.waited[band].of[class_id];
        survey->waited += survey->waiting_times[class_id] =
            SMALLER(sum, survey->class_times[class_id]);
    }
    free(sampling.edges);
    free(sampling.waited);
}
