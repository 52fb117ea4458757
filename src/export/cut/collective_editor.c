#include "export/cut/editors.h"

#include "otf2/events/fields.h"

enum { ON_COMMUNICATOR, ON_WINDOW };
/* No other rank is known to take part. */
#define ALONE UINT64_MAX

static struct collective_series *series_of(collective_table *table, uint64_t scope) {
    return keyed_at(table, scope, (struct collective_series){.scope = scope, .end = UINT64_MAX});
}

static bool collective_stays(void *context, struct posting *collective) {
    struct collective_editor *editor = context;
    bool early = collective->first.time < editor->window.begin;
    bool late = collective->last.time >= editor->window.end;
    if (collective->scope == ALONE)
        return !early && !late;
    struct collective_series *own = series_of(&editor->own, collective->scope);
    uint64_t number = own->count++;
    if (early)
        own->first = number + 1;
    if (late)
        own->end = SMALLER(own->end, number);
    const struct collective_series *whole =
        editor->whole ? keyed_find(editor->whole, own->scope) : NULL;
    return whole && number >= whole->first && number < whole->end;
}

static uint64_t scope_of(const struct collective_editor *editor, const struct lane_event *closer) {
    uint32_t id = NONE;
    if (record_window(&editor->record, &id))
        return map_pair(ON_WINDOW, id);
    if (!read_collective_communicator(closer->batch, closer->event, &id) || id == NONE ||
        editor->definitions->communicators.items[id].self)
        return ALONE;
    return map_pair(ON_COMMUNICATOR, id);
}

static uint64_t start_collective(void *context, enum tracked_kind kind,
                                 const struct message_event *event) {
    (void)kind;
    struct collective_editor *editor = context;
    return event->kind == EVENT_COLLECTIVE_START
               ? postings_open(&editor->started, editor->scanned, editor->edits)
               : postings_start(&editor->started, mark_of(editor->scanned));
}

static void end_collective(void *context, struct tracked collective, enum outcome outcome,
                           const struct message_event *event) {
    (void)event;
    struct collective_editor *editor = context;
    postings_end(&editor->started, collective.number, outcome, editor->scanned);
    if (outcome != OUTCOME_COMPLETED)
        return;
    postings_at(&editor->started, collective.number)->scope = scope_of(editor, editor->scanned);
    postings_release(&editor->started, false, editor->edits, collective_stays, editor);
}

/* A blocking collective is tracked like a non-blocking one, with its bracket's key as its id. */
bool collective_editor_add(struct collective_editor *editor, const struct lane_event *record) {
    const struct bracket *bracket = bracket_of(record->batch, record->event);
    if (bracket->sort != BRACKET_COLLECTIVE ||
        !record_decode(&editor->record, record->batch, record->event))
        return false;
    static const struct request_handlers handlers = {.start = start_collective,
                                                     .end = end_collective};
    struct message_event event = {
        .kind = bracket->role == BRACKET_OPENS ? EVENT_COLLECTIVE_START : EVENT_COLLECTIVE_COMPLETE,
        .request = bracket_key(&editor->record, record->lane)};
    editor->scanned = record;
    request_tracker_add(&editor->tracker, &event, &handlers, editor);
    return true;
}

bool collective_editor_add_test(struct collective_editor *editor, uint64_t request,
                                struct mark mark) {
    uint64_t number =
        request_tracker_find(&editor->tracker, collective_request_key(request)).number;
    if (number != UNTRACKED)
        array_push(&postings_at(&editor->started, number)->tests, mark);
    return number != UNTRACKED;
}

void collective_editor_finish(struct collective_editor *editor) {
    postings_release(&editor->started, true, editor->edits, collective_stays, editor);
    keyed_free(&editor->own);
    request_tracker_free(&editor->tracker);
    record_free(&editor->record);
}

struct collective_search {
    const struct trace *trace;
    const struct selection *selection;
    const cancel_token *cancel;
    pthread_mutex_t lock;
    collective_table whole;
};

static void search_rank(void *context, size_t rank, unsigned worker) {
    (void)worker;
    struct collective_search *search = context;
    if (!rank_set_holds(&search->selection->ranks, (uint32_t)rank))
        return;
    struct collective_editor editor = {.definitions = search->trace->definitions,
                                       .window = search->selection->window};
    struct event_iterator events =
        events_of_rank(search->trace->index, (uint32_t)rank, EDITED_KINDS, search->cancel);
    events_each(record, &events)
        if (!event_is_message(record->event->kind))
            collective_editor_add(&editor, record);
    events_close(&events);
    postings_release(&editor.started, true, NULL, collective_stays, &editor);
    pthread_mutex_lock(&search->lock);
    array_each(own, &editor.own) {
        struct collective_series *whole = series_of(&search->whole, own->scope);
        whole->first = LARGER(whole->first, own->first);
        whole->end = SMALLER(whole->end, own->end);
    }
    pthread_mutex_unlock(&search->lock);
    collective_editor_finish(&editor);
}

collective_table find_whole_collectives(const struct trace *trace,
                                        const struct selection *selection,
                                        const cancel_token *cancel) {
    struct collective_search search = {.trace = trace,
                                       .selection = selection,
                                       .cancel = cancel,
                                       .lock = PTHREAD_MUTEX_INITIALIZER};
    workers_run(trace->threads, trace->definitions->ranks.count, search_rank, &search, cancel);
    return search.whole;
}
