#include "tests/support/reference/reference_validation.h"

#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_sample.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/traces.h"

#include <string.h>

enum { GENERATED_WINDOWS = 6, REAL_WINDOWS = 2 };

struct checker {
    struct validation validation;
    validator *check_reports;
    const char *label;
    unsigned windows;
    struct map path_by_call;
};

static uint32_t path_below(struct checker *checker, uint32_t caller, uint32_t name) {
    struct validation *validation = &checker->validation;
    if (map_add(&checker->path_by_call, map_pair(caller, name), validation->paths.count)) {
        struct validation_path outer = validation->paths.items[caller];
        char *text = string_format("%s%s%s", outer.text, caller ? " > " : "",
                                   validation->reference->names.items[name]);
        array_push(&validation->paths,
                   (struct validation_path){caller, name, outer.depth + 1, text});
    }
    return map_index(&checker->path_by_call, map_pair(caller, name));
}

/* A hidden call leaves the stack as its caller has it, and so gives that its time. */
static struct validation_frame *filter_frames(struct checker *checker,
                                              const struct reference_lane *lane) {
    const struct validation *validation = &checker->validation;
    struct validation_frame *frames = memory_new(lane->frames.count, sizeof *frames);
    frames[0].group = NONE;
    for (uint32_t i = 1; i < lane->frames.count; i++) {
        const struct reference_call *call = reference_call_in(lane, i);
        struct validation_frame outer = frames[lane->frames.items[i].outer];
        /* Kernels that run at once do not call each other. */
        bool is_kernel = lane->location.is_gpu && call->name != NONE &&
                         validation->group_by_name[call->name] == GROUP_KERNEL;
        if (!reference_filter_keeps_call(&validation->filter, lane, call))
            frames[i] = (struct validation_frame){outer.path, outer.group, false, 0};
        else if (call->name == NONE)
            frames[i] = (struct validation_frame){outer.path, GROUP_COPY, false, 0};
        else
            frames[i] = (struct validation_frame){
                path_below(checker, is_kernel ? 0 : outer.path, call->name),
                validation->group_by_name[call->name], true, 0};
    }
    return frames;
}

/* Goes on from frame `done`, as far as the stacks that the lane continues are done themselves. */
static void continue_lane(struct checker *checker, struct validation_frame **frames, uint32_t *done,
                          size_t index) {
    const struct reference *reference = checker->validation.reference;
    const struct reference_lane *lane = &reference->lanes.items[index];
    for (uint32_t i = done[index] + 1; i < lane->frames.count; done[index] = i++) {
        const struct reference_call *call = reference_call_in(lane, i);
        uint32_t outer = lane->frames.items[i].outer;
        uint64_t cause = outer ? MAP_ABSENT : map_get(&reference->stack_by_cause, call->cause);
        uint64_t source = cause == MAP_ABSENT ? map_pair((uint32_t)index, outer) : cause;
        if ((uint32_t)source > done[source >> 32])
            return;
        uint32_t path = frames[source >> 32][(uint32_t)source].continued;
        struct validation_frame *frame = &frames[index][i];
        if (lane->location.is_gpu)
            frame->continued = frame->path;
        else
            frame->continued = frame->is_listed ? path_below(checker, path, call->name) : path;
    }
}

static void continue_frames(struct checker *checker, struct validation_frame **frames) {
    const struct reference *reference = checker->validation.reference;
    uint32_t *done = memory_new(reference->lanes.count, sizeof *done);
    for (bool progress = true; progress;) {
        progress = false;
        for (size_t lane = 0; lane < reference->lanes.count; lane++) {
            uint32_t before = done[lane];
            continue_lane(checker, frames, done, lane);
            progress |= done[lane] > before;
        }
    }
    free(done);
}

/* Often where a call begins or ends, or a tick beside that. */
static ticks pick_time(struct validation *validation) {
    struct rng *rng = &validation->rng;
    struct range whole = validation->reference->range;
    const struct reference_call *call = reference_pick_call(validation->reference, rng);
    if (!call || rng_percent(rng, 30))
        return whole.begin + rng_bits(rng) % range_length(whole);
    ticks time = rng_percent(rng, 50) ? call->span.begin : call->span.end;
    time += rng_percent(rng, 20);
    return SMALLER(time, whole.end - 1);
}

static struct selection pick_selection_for(struct validation *validation) {
    struct rng *rng = &validation->rng;
    ticks one = pick_time(validation);
    ticks other = pick_time(validation);
    if (one == other || rng_percent(rng, 30))
        other = one + rng_scale(rng, validation->reference->range.end - one);
    struct selection selection = {.window = {SMALLER(one, other), LARGER(one, other)}};
    selection.ranks.count = rng_percent(rng, 50) ? 2 : 0;
    for (uint32_t i = 0; i < selection.ranks.count; i++) {
        uint32_t first = rng_below(rng, validation->reference->ranks);
        selection.ranks.runs[i] = (struct rank_run){first, i ? first : NONE, 1 + rng_below(rng, 2)};
    }
    return selection;
}

static void validate_windows(struct checker *checker, struct validation_frame **frames) {
    struct validation *validation = &checker->validation;
    const struct filter_text *text = &validation->filter.text;
    for (unsigned i = 0; i < checker->windows; i++) {
        validation->selection = i ? pick_selection_for(validation)
                                  : (struct selection){.window = validation->reference->range};
        validation->lanes.count = 0;
        array_each(lane, &validation->reference->lanes)
            if (rank_set_holds(&validation->selection.ranks, lane->location.rank))
                array_push(&validation->lanes,
                           (struct validation_lane){
                               lane, frames[lane - validation->reference->lanes.items]});
        check_context("%s, ticks %llu to %llu, %zu lanes, where '%s', only '%s', hide '%s'",
                      checker->label, (unsigned long long)validation->selection.window.begin,
                      (unsigned long long)validation->selection.window.end, validation->lanes.count,
                      text->where, text->only, text->hide);
        checker->check_reports(validation);
    }
    array_free(&validation->lanes);
}

static void validate_filter(struct checker *checker, const struct trace *whole,
                            enum reference_filter_kind kind) {
    struct validation *validation = &checker->validation;
    const struct reference *reference = validation->reference;
    validation->filter = reference_filter_pick(
        reference, kind, whole->definitions->ticks_per_second, &validation->rng);
    struct trace *filtered =
        kind == KEEP_ALL ? NULL : filter_by_text(whole, &validation->filter.text);
    validation->request = (struct report_request){.trace = filtered ? filtered : whole,
                                                  .selection = &validation->selection};
    array_push(&validation->paths, (struct validation_path){.name = NONE, .text = string_copy("")});
    struct validation_frame **frames = memory_new(reference->lanes.count, sizeof *frames);
    for (size_t lane = 0; lane < reference->lanes.count; lane++)
        frames[lane] = filter_frames(checker, &reference->lanes.items[lane]);
    continue_frames(checker, frames);

    validate_windows(checker, frames);

    for (size_t lane = 0; lane < reference->lanes.count; lane++)
        free(frames[lane]);
    free(frames);
    array_each(path, &validation->paths)
        free(path->text);
    array_free(&validation->paths);
    array_free(&validation->filter.names);
    map_free(&checker->path_by_call);
    if (filtered)
        trace_close(filtered);
}

/* `kinds` has a bit for each kind of filter to try. */
static void validate_archive(struct checker checker, const char *anchor, unsigned kinds) {
    struct trace *trace = load_trace(anchor, 2);
    if (trace_event_count(trace) > 0) {
        struct reference reference = reference_read(anchor);
        uint32_t *groups = memory_new(reference.names.count, sizeof *groups);
        for (size_t name = 0; name < reference.names.count; name++)
            groups[name] =
                trace->definitions->regions.items[region_named(trace, reference.names.items[name])]
                    .group;
        checker.validation = (struct validation){.reference = &reference,
                                                 .rng = {chosen_seed() + reference.events},
                                                 .group_by_name = groups};
        if (reference_has_tasks(&reference)) /* There, durations are those of fragments. */
            kinds &= ~(1U << KEEP_LONG | 1U << KEEP_SHORT_UNHIDDEN);
        for (unsigned kind = 0; kind < REFERENCE_FILTER_KINDS; kind++)
            if (kinds >> kind & 1)
                validate_filter(&checker, trace, kind);
        free(groups);
        reference_free(&reference);
    }
    trace_close(trace);
}

void validate_generated_traces(validator *check_reports) {
    /* From less than a leaf to several nodes. */
    static const unsigned steps[] = {12, 60, 400, 2500, 30000};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        char label[64];
        snprintf(label, sizeof label, "TVIEW_TEST_SEED=%llu, %u steps",
                 (unsigned long long)chosen_seed(), steps[i]);
        struct rng rng = {chosen_seed() * COUNT_OF(steps) + i};
        char *anchor = string_format("%s/run.otf2", write_sample_run(&rng, steps[i]));
        validate_archive((struct checker){.check_reports = check_reports,
                                          .label = label,
                                          .windows = GENERATED_WINDOWS},
                         anchor, ~0U);
        free(anchor);
    }
}

static validator *real_validator;
static uint64_t real_archives;

/* To save time, the filters take turns. */
static void validate_real_archive(const char *anchor) {
    uint64_t kind = 1 + real_archives++ % (REFERENCE_FILTER_KINDS - 1);
    if (!strstr(anchor, "incomplete-anchor-only"))
        validate_archive((struct checker){.check_reports = real_validator,
                                          .label = anchor,
                                          .windows = REAL_WINDOWS},
                         anchor, 1U << KEEP_ALL | 1U << kind);
}

void validate_real_traces(validator *check_reports) {
    real_validator = check_reports;
    real_archives = chosen_seed();
    for_each_real_trace(validate_real_archive);
}

static validator *main_validator;

TEST(generated_traces_agree_with_the_reference) {
    validate_generated_traces(main_validator);
}

TEST(real_traces_agree_with_the_reference) {
    validate_real_traces(main_validator);
}

int validate_main(validator *check_reports) {
    main_validator = check_reports;
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_traces_agree_with_the_reference),
        cmocka_unit_test(real_traces_agree_with_the_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

struct kept_table validation_table(const struct validation *validation, const char *report,
                                   enum group_by group_by) {
    struct report_request request = validation->request;
    request.group_by = group_by;
    return table_keep(report, &request);
}

bool validation_counts_rank(const struct validation *validation, uint32_t rank) {
    array_each(lane, &validation->lanes)
        if (lane->reference->location.rank == rank && !lane->reference->location.is_metric)
            return true;
    return false;
}

uint64_t validation_owner_key(const struct reference_lane *lane, enum group_by group_by) {
    if (group_by == GROUP_BY_NODE)
        return key_with_text(0, lane->location.node);
    if (group_by == GROUP_BY_LANE)
        return key_with_number(0, lane->location.id);
    return group_by == GROUP_BY_RANK ? key_with_number(0, lane->location.rank) : 0;
}

const char *validation_owner_column(enum group_by group_by) {
    return GROUP_BY_BIT(group_by) & GROUPINGS_BY_OWNER ? group_by_names[group_by] : "";
}
