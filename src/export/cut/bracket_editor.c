#include "export/cut/editors.h"

#include "index/threads/locks.h"
#include "otf2/write/clipping.h"

struct open_bracket {
    const struct bracket *bracket; /* NULL in a free slot. */
    struct mark opened;
    struct record opener;
    uint32_t shadowed; /* The slot of the one around it that has the same key, or NONE. */
};

static bool is_operation(const struct bracket *bracket) {
    return bracket->sort == BRACKET_OPERATION || bracket->sort == BRACKET_TRANSFER;
}

static bool is_open(const struct bracket_editor *editor, uint64_t key) {
    return map_index(&editor->by_key, key) != NONE;
}

static const struct open_bracket *slot_of(const struct bracket_editor *editor, uint64_t key) {
    return &editor->slots.items[map_index(&editor->by_key, key)];
}

static void close_slot(struct bracket_editor *editor, uint64_t key) {
    uint32_t index = (uint32_t)map_remove(&editor->by_key, key);
    if (index == NONE)
        return;
    struct open_bracket *slot = &editor->slots.items[index];
    if (slot->shadowed != NONE)
        map_put(&editor->by_key, key, slot->shadowed);
    editor->awaited -= is_operation(slot->bracket) && slot->opened.time < editor->edits->window.end;
    slot->bracket = NULL;
    array_push(&editor->free_slots, index);
}

/* The editor's record moves into the slot as its opener, and the slot's old one is reused. */
static void open_slot(struct bracket_editor *editor, uint64_t key, const struct bracket *bracket,
                      struct mark mark) {
    if (!bracket->nests)
        close_slot(editor, key);
    if (editor->free_slots.count == 0) {
        array_push(&editor->free_slots, (uint32_t)editor->slots.count);
        array_push(&editor->slots, (struct open_bracket){0});
    }
    uint32_t index = editor->free_slots.items[--editor->free_slots.count];
    struct record spare = editor->slots.items[index].opener;
    editor->slots.items[index] = (struct open_bracket){
        bracket, mark, editor->record, (uint32_t)map_put(&editor->by_key, key, index)};
    editor->record = spare;
    editor->awaited += is_operation(bracket) && mark.time < editor->edits->window.end;
}

/* Takes an operation that lasts until `end`. Returns whether it is in the cut. */
static bool keep_operation(struct edits *edits, const struct open_bracket *slot, ticks end) {
    if (slot->opened.time >= edits->window.begin)
        return slot->opened.time < edits->window.end;
    if (end <= edits->window.begin || slot->bracket->sort == BRACKET_TRANSFER)
        return false;
    edits_repeat(edits, slot->opened, record_copy(&slot->opener));
    return true;
}

static void end_operation(struct bracket_editor *editor, const struct open_bracket *slot,
                          struct mark mark) {
    struct edits *edits = editor->edits;
    if (!keep_operation(edits, slot, mark.time)) {
        edits_drop(edits, mark);
        return;
    }
    editor->operation_followable = true;
    if (slot->opened.time >= edits->window.begin && mark.time < edits->window.end)
        return;
    struct range span = {slot->opened.time, mark.time};
    clip_completion(&editor->record, span, edits->window);
    edits_move_inside(edits, mark, slot->opened, record_copy(&editor->record));
}

/* Whether a record in the middle of an operation, or after it, has lost the operation. */
static bool is_orphan(const struct bracket_editor *editor, uint64_t key,
                      const struct bracket *bracket, struct mark mark) {
    ticks begin = editor->edits->window.begin;
    if (!is_open(editor, key))
        return bracket->role == BRACKET_FOLLOWS && !editor->operation_followable;
    return slot_of(editor, key)->opened.time < begin &&
           (bracket->sort == BRACKET_TRANSFER || mark.time == begin);
}

static void follow_operation(struct bracket_editor *editor, const struct bracket *bracket,
                             struct mark mark) {
    const struct record *record = &editor->record;
    uint64_t key = bracket_key_on_lane(record, mark.lane);
    if (bracket->role == BRACKET_OPENS ? !record_begins_blocking_io(record) : !is_open(editor, key))
        key = bracket_key(record, mark.lane);
    if (bracket->role == BRACKET_OPENS) {
        while (is_open(editor, key) &&
               record_begins_next_turn(&slot_of(editor, key)->opener, record)) {
            keep_operation(editor->edits, slot_of(editor, key), mark.time);
            close_slot(editor, key);
        }
        open_slot(editor, key, bracket, mark);
    } else if (bracket->role == BRACKET_CLOSES && is_open(editor, key)) {
        end_operation(editor, slot_of(editor, key), mark);
        close_slot(editor, key);
    } else if (is_orphan(editor, key, bracket, mark)) {
        edits_drop(editor->edits, mark);
    }
}

/* Whether the lane or process that a bracket belongs to has events from `time` on. */
static bool lives_until(const struct bracket_editor *editor, const struct open_bracket *slot,
                        ticks time) {
    if (slot->bracket->per_lane)
        return tree_range(index_tree(editor->index, slot->opened.lane)).end >= time;
    return editor->edits->last_time >= time;
}

/* A handle gets no record, which would count as an open. OTF2 can define it as open already. */
static void reach_window(struct bracket_editor *editor) {
    struct edits *edits = editor->edits;
    editor->window_reached = true;
    array_each(slot, &editor->slots) {
        struct handle_state state;
        if (!slot->bracket || is_operation(slot->bracket) ||
            !(edits->hangs || lives_until(editor, slot, edits->window.begin)))
            continue;
        if (record_creates_handle(&slot->opener, &state))
            writer_define_as_open(editor->writer, state);
        else
            edits_repeat(edits, slot->opened, record_copy(&slot->opener));
    }
}

/* On a GPU stream, transfers are copies, which are on the stack like calls. */
static bool is_copy(const struct bracket_editor *editor, const struct lane_event *record) {
    return event_moves_stack(record->event->kind) &&
           editor->index->definitions->lanes.items[record->lane].kind == LANE_GPU;
}

void bracket_editor_add(struct bracket_editor *editor, const struct lane_event *record) {
    const struct bracket *bracket = bracket_of(record->batch, record->event);
    struct mark mark = mark_of(record);
    if (!editor->window_reached && mark.time >= editor->edits->window.begin)
        reach_window(editor);
    bool is_state = bracket->sort == BRACKET_STATE || bracket->sort == BRACKET_RESOURCE;
    bool matters = is_state ? mark.time < editor->edits->window.end
                            : is_operation(bracket) && !is_copy(editor, record);
    if (!matters || !record_decode(&editor->record, record->batch, record->event))
        return;
    if (!is_state)
        follow_operation(editor, bracket, mark);
    else if (bracket->role == BRACKET_CLOSES)
        close_slot(editor, bracket_key(&editor->record, mark.lane));
    else
        open_slot(editor, bracket_key(&editor->record, mark.lane), bracket, mark);
}

static bool follows(const struct lock_hold *earlier, const struct lock_hold *later) {
    return earlier->lock == later->lock && earlier->order + 1 == later->order;
}

/* Only an acquire shows that a thread has waited. So one that still waits at the window's end gets
 * the lock there, for no time. */
static void end_waits_for_locks(struct edits *edits, struct query *query) {
    lock_holds holds = lock_holds_in_window(query, edits->rank, edits->window);
    array_each(hold, &holds) {
        bool waits = hold > holds.items && follows(hold - 1, hold) &&
                     hold[-1].span.end > LARGER(hold->asked, edits->window.begin);
        bool is_awaited = hold < array_last(&holds) && follows(hold, hold + 1);
        struct record acquire = {0};
        if (hold->span.begin < edits->window.end || !(waits || is_awaited) ||
            !record_at(query, hold->lane, hold->step, &acquire)) {
            record_free(&acquire);
            continue;
        }
        addition_array *additions = &edits_of(edits, hold->lane)->at_end;
        array_push(additions, (struct addition){edits->innermost++, record_closing(&acquire)});
        array_push(additions, (struct addition){edits->innermost++, acquire});
    }
    array_free(&holds);
}

void bracket_editor_finish(struct bracket_editor *editor, struct query *query) {
    struct edits *edits = editor->edits;
    if (!editor->window_reached)
        reach_window(editor);
    array_each(slot, &editor->slots) {
        unsigned sort = slot->bracket ? slot->bracket->sort : BRACKET_NONE;
        if (sort == BRACKET_OPERATION)
            keep_operation(edits, slot,
                           tree_range(index_tree(editor->index, slot->opened.lane)).end);
        if (sort == BRACKET_STATE && !edits->hangs && lives_until(editor, slot, edits->window.end))
            array_push(&edits_of(edits, slot->opened.lane)->at_end,
                       (struct addition){slot->opened.position, record_closing(&slot->opener)});
        record_free(&slot->opener);
    }
    if (edits_outlive_window(edits))
        end_waits_for_locks(edits, query);
    record_free(&editor->record);
    map_free(&editor->by_key);
    array_free(&editor->slots);
    array_free(&editor->free_slots);
}
