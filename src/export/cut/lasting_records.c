#include "export/cut/editors.h"

#include "index/query/calls.h"
#include "otf2/events/call_hints.h"
#include "otf2/events/fields.h"

static struct record copy_of(const struct lane_event *record) {
    struct record copy = {0};
    record_decode(&copy, record->batch, record->event);
    return copy;
}

static void follow_tracer(struct lasting_records *lasting, const struct lane_event *record) {
    struct tracer_overhead_event event;
    if (!read_tracer_overhead(record->batch, record->event, &event))
        return;
    if (event.action == TRACER_FLUSHES) {
        if (event.end > lasting->edits->window.begin)
            edits_repeat(lasting->edits, mark_of(record), copy_of(record));
        return;
    }
    if (event.action == TRACER_TURNS_OFF && !lasting->is_off) {
        lasting->turned_off = mark_of(record);
        record_decode(&lasting->off, record->batch, record->event);
    }
    lasting->is_off = event.action == TRACER_TURNS_OFF;
}

/* A rank that failed before the window is why the others hang in it. */
static void keep_failing_exit(struct lasting_records *lasting, const struct lane_event *record) {
    if (event_begins_program(record->batch, record->event))
        lasting->has_program_begin =
            record_decode(&lasting->program_begin, record->batch, record->event);
    if (!lasting->has_program_begin || read_exit_status(record->batch, record->event) == 0)
        return;
    addition_array *additions = &edits_of(lasting->edits, record->lane)->at_begin;
    array_push(additions, (struct addition){NO_POSITION - 2, lasting->program_begin});
    array_push(additions, (struct addition){NO_POSITION - 1, copy_of(record)});
    lasting->program_begin = (struct record){0};
    lasting->has_program_begin = false;
}

void lasting_records_add(struct lasting_records *lasting, const struct lane_event *record) {
    struct edits *edits = lasting->edits;
    bool is_early = record->event->time < edits->window.begin;
    if (is_early && record->event->kind == EVENT_TRACER_OVERHEAD)
        follow_tracer(lasting, record);
    if (is_early && lasting->holds_kill)
        keep_failing_exit(lasting, record);
    if (!edits->hangs || range_holds(edits->window, record->event->time) ||
        !read_ending(record->batch, record->event))
        return;
    /* An ending counts only as its lane's last event. */
    struct lane_edits *lane = edits_of(edits, record->lane);
    addition_array *additions = is_early ? &lane->at_begin : &lane->at_end;
    array_push(additions, (struct addition){is_early ? NO_POSITION - 1 : 0, copy_of(record)});
}

/* A receive's source is an attribute of the call that posts it, and that call is not in the cut. */
static void add_attributes_of_call(struct query *query, uint32_t lane, struct addition *post) {
    struct call call;
    struct record enter = {0};
    if (call_after_step(query, lane, post->opened, INNERMOST, &call) &&
        record_at(query, lane, call.enter, &enter))
        array_each(attribute, &enter.attributes)
            array_push(&post->record.attributes, *attribute);
    record_free(&enter);
}

static void keep_sources(struct edits *edits, struct query *query) {
    struct query *whole = query_open(index_unfiltered(query->index), query->cancel);
    for (uint32_t i = 0; i < edits->lane_count; i++)
        array_each(addition, &edits->lanes[i].at_begin)
            if (addition->opened < FIRST_INNERMOST && record_posts_receive(&addition->record))
                add_attributes_of_call(whole, edits->first_lane + i, addition);
    query_close(whole);
}

void lasting_records_finish(struct lasting_records *lasting, struct query *query) {
    struct edits *edits = lasting->edits;
    record_free(&lasting->program_begin);
    if (edits->hangs)
        keep_sources(edits, query);
    if (lasting->is_off && (edits->hangs || edits->last_time >= edits->window.begin))
        edits_repeat(edits, lasting->turned_off, lasting->off);
    else
        record_free(&lasting->off);
}
