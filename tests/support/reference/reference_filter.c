#include "tests/support/reference/reference_filter.h"

#include "tests/support/check.h"

#include <stdio.h>
#include <string.h>

enum { NAME_PICKS = 3, LONGEST_NAME = 200, NANOSECONDS = 1000000000 };

const struct reference_call *reference_pick_call(const struct reference *reference,
                                                 struct rng *rng) {
    size_t first = rng_below(rng, reference->lanes.count);
    for (size_t i = 0; i < reference->lanes.count; i++) {
        const struct reference_lane *lane =
            &reference->lanes.items[(first + i) % reference->lanes.count];
        if (lane->calls.count > 0)
            return &lane->calls.items[rng_below(rng, lane->calls.count)];
    }
    return NULL;
}

/* Only names that need no escapes, so that the text surely means what the verdicts do. */
static void pick_names(struct reference_filter *filter, const struct reference *reference,
                       struct rng *rng, buffer *globs, buffer *callers) {
    buffer_add(callers, "depth > 0");
    for (int i = 0; i < NAME_PICKS; i++) {
        const struct reference_call *call = reference_pick_call(reference, rng);
        const char *name = call && call->name != NONE ? reference->names.items[call->name] : "";
        if (!*name || strlen(name) > LONGEST_NAME || strpbrk(name, "*?[\\\"\n"))
            continue;
        array_push(&filter->names, call->name);
        buffer_format(globs, "%s\n", name);
        buffer_format(callers, " and caller != \"%s\"", name);
    }
}

static void write_text(struct reference_filter *filter, const char *globs, const char *callers,
                       uint64_t nanoseconds) {
    struct filter_text *text = &filter->text;
    enum reference_filter_kind kind = filter->kind;
    if (kind == KEEP_UNHIDDEN || kind == KEEP_SHORT_UNHIDDEN)
        snprintf(text->hide, sizeof text->hide, "%s", globs);
    if (kind == KEEP_ONLY_NAMED)
        snprintf(text->only, sizeof text->only, "%s", globs);
    if (kind == KEEP_BY_CALLER)
        snprintf(text->where, sizeof text->where, "%s", callers);
    if (kind == KEEP_BY_DEPTH_OR_RANK) {
        snprintf(text->where, sizeof text->where, "depth != %u or rank == %u", filter->depth,
                 filter->rank);
        snprintf(text->messages, sizeof text->messages, "rank != %u", filter->rank);
    }
    if (kind == KEEP_LONG || kind == KEEP_SHORT_UNHIDDEN)
        snprintf(text->where, sizeof text->where, "duration %s %lluns",
                 kind == KEEP_LONG ? ">=" : "<", (unsigned long long)nanoseconds);
    if (kind == KEEP_LONG)
        snprintf(text->messages, sizeof text->messages, "bytes >= %lluB",
                 (unsigned long long)filter->bytes);
}

struct reference_filter reference_filter_pick(const struct reference *reference,
                                              enum reference_filter_kind kind,
                                              uint64_t ticks_per_second, struct rng *rng) {
    struct reference_filter filter = {.kind = kind};
    filter.depth = 1 + rng_below(rng, 3);
    filter.rank = rng_below(rng, reference->ranks);
    if (reference->sends.count > 0)
        filter.bytes = reference->sends.items[rng_below(rng, reference->sends.count)].bytes;
    const struct reference_call *call = reference_pick_call(reference, rng);
    uint128 nanoseconds =
        (uint128)(call ? range_length(call->span) : 0) * NANOSECONDS / ticks_per_second + 1;
    filter.duration = (ticks)((nanoseconds * ticks_per_second + NANOSECONDS - 1) / NANOSECONDS);
    buffer globs = {0};
    buffer callers = {0};
    pick_names(&filter, reference, rng, &globs, &callers);
    write_text(&filter, buffer_text(&globs), buffer_text(&callers), (uint64_t)nanoseconds);
    array_free(&globs);
    array_free(&callers);
    return filter;
}

static bool is_named(const struct reference_filter *filter, const struct reference_call *call) {
    array_each(name, &filter->names)
        if (*name == call->name)
            return true;
    return false;
}

bool reference_filter_keeps_call(const struct reference_filter *filter,
                                 const struct reference_lane *lane,
                                 const struct reference_call *call) {
    const struct reference_frame *frame = &lane->frames.items[call->frame];
    uint32_t depth = lane->location.is_gpu ? 1 : frame->depth;
    switch (filter->kind) {
    case KEEP_UNHIDDEN:
        return !is_named(filter, call);
    case KEEP_ONLY_NAMED:
        return filter->names.count == 0 || is_named(filter, call);
    case KEEP_BY_DEPTH_OR_RANK:
        return depth != filter->depth || lane->location.rank == filter->rank;
    case KEEP_BY_CALLER:
        return depth == 1 || !is_named(filter, reference_call_in(lane, frame->outer));
    case KEEP_LONG:
        return range_length(call->span) >= filter->duration;
    case KEEP_SHORT_UNHIDDEN:
        return range_length(call->span) < filter->duration && !is_named(filter, call);
    default:
        return true;
    }
}

bool reference_filter_keeps_send(const struct reference_filter *filter,
                                 const struct reference_end *send) {
    if (filter->kind == KEEP_BY_DEPTH_OR_RANK)
        return send->sender != filter->rank && send->receiver != filter->rank;
    return filter->kind != KEEP_LONG || send->bytes >= filter->bytes;
}

struct trace *filter_by_text(const struct trace *whole, const struct filter_text *text) {
    struct error error;
    buffer warnings = {0};
    struct filter *filter = filter_new(whole->definitions, text, NULL, &warnings, &error);
    struct trace *filtered =
        filter ? trace_filter(whole, predicate_of_filters(filter), NULL, &error) : NULL;
    if (!filtered)
        check_failed(__FILE__, __LINE__, "%s", error.message);
    filter_free(filter);
    array_free(&warnings);
    return filtered;
}
