#include "tests/support/reference/ledger_filter.h"

#include "tests/support/check.h"

#include <stdio.h>
#include <string.h>

enum { NAME_PICKS = 3, LONGEST_NAME = 200, NANOSECONDS = 1000000000 };

const struct ledger_call *ledger_pick_call(const struct ledger *ledger, struct dice *dice) {
    size_t first = dice_below(dice, ledger->lanes.count);
    for (size_t i = 0; i < ledger->lanes.count; i++) {
        const struct ledger_lane *lane = &ledger->lanes.items[(first + i) % ledger->lanes.count];
        if (lane->calls.count > 0)
            return &lane->calls.items[dice_below(dice, lane->calls.count)];
    }
    return NULL;
}

/* Only names that need no escapes, so that the text surely means what the verdicts do. */
static void pick_names(struct ledger_filter *filter, const struct ledger *ledger, struct dice *dice,
                       buffer *globs, buffer *callers) {
    buffer_add(callers, "depth > 0");
    for (int i = 0; i < NAME_PICKS; i++) {
        const struct ledger_call *call = ledger_pick_call(ledger, dice);
        const char *name = call && call->name != NONE ? ledger->names.items[call->name] : "";
        if (!*name || strlen(name) > LONGEST_NAME || strpbrk(name, "*?[\\\"\n"))
            continue;
        array_push(&filter->names, call->name);
        buffer_format(globs, "%s\n", name);
        buffer_format(callers, " and caller != \"%s\"", name);
    }
}

static void write_text(struct ledger_filter *filter, const char *globs, const char *callers,
                       uint64_t nanoseconds) {
    struct filter_text *text = &filter->text;
    enum ledger_filter_kind kind = filter->kind;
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

struct ledger_filter ledger_filter_pick(const struct ledger *ledger, enum ledger_filter_kind kind,
                                        uint64_t ticks_per_second, struct dice *dice) {
    struct ledger_filter filter = {.kind = kind};
    filter.depth = 1 + dice_below(dice, 3);
    filter.rank = dice_below(dice, ledger->ranks);
    if (ledger->sends.count > 0)
        filter.bytes = ledger->sends.items[dice_below(dice, ledger->sends.count)].bytes;
    const struct ledger_call *call = ledger_pick_call(ledger, dice);
    uint128 nanoseconds =
        (uint128)(call ? range_length(call->span) : 0) * NANOSECONDS / ticks_per_second + 1;
    filter.duration = (ticks)((nanoseconds * ticks_per_second + NANOSECONDS - 1) / NANOSECONDS);
    buffer globs = {0};
    buffer callers = {0};
    pick_names(&filter, ledger, dice, &globs, &callers);
    write_text(&filter, buffer_text(&globs), buffer_text(&callers), (uint64_t)nanoseconds);
    array_free(&globs);
    array_free(&callers);
    return filter;
}

static bool is_named(const struct ledger_filter *filter, const struct ledger_call *call) {
    array_each(name, &filter->names)
        if (*name == call->name)
            return true;
    return false;
}

bool ledger_filter_keeps_call(const struct ledger_filter *filter, const struct ledger_lane *lane,
                              const struct ledger_call *call) {
    const struct ledger_frame *frame = &lane->frames.items[call->frame];
    uint32_t depth = lane->location.is_gpu ? 1 : frame->depth;
    switch (filter->kind) {
    case KEEP_UNHIDDEN:
        return !is_named(filter, call);
    case KEEP_ONLY_NAMED:
        return filter->names.count == 0 || is_named(filter, call);
    case KEEP_BY_DEPTH_OR_RANK:
        return depth != filter->depth || lane->location.rank == filter->rank;
    case KEEP_BY_CALLER:
        return depth == 1 || !is_named(filter, ledger_call_in(lane, frame->outer));
    case KEEP_LONG:
        return range_length(call->span) >= filter->duration;
    case KEEP_SHORT_UNHIDDEN:
        return range_length(call->span) < filter->duration && !is_named(filter, call);
    default:
        return true;
    }
}

bool ledger_filter_keeps_send(const struct ledger_filter *filter, const struct ledger_end *send) {
    if (filter->kind == KEEP_BY_DEPTH_OR_RANK)
        return send->sender != filter->rank && send->receiver != filter->rank;
    return filter->kind != KEEP_LONG || send->bytes >= filter->bytes;
}

struct trace *filter_by_text(const struct trace *whole, const struct filter_text *text) {
    struct error error;
    buffer warnings = {0};
    struct filter *filter = filter_new(whole->definitions, text, NULL, &warnings, &error);
    struct trace *filtered =
        filter ? trace_filter(whole, filter_sieve(filter), NULL, &error) : NULL;
    if (!filtered)
        check_failed(__FILE__, __LINE__, "%s", error.message);
    filter_free(filter);
    array_free(&warnings);
    return filtered;
}
