#include "export/cut/bracket_editor.h"

#include "otf2/write/brackets.h"

struct open_bracket {
    const struct bracket *bracket; /* NULL in a free slot. */
    struct mark opened;
    struct record opener; /* Of a state or resource. */
    uint32_t shadowed;    /* The slot of the one around it that has the same key, or NONE. */
    mark_array records;   /* Of an operation. */
};

static struct open_bracket *open_slot(struct bracket_editor *editor, uint64_t key,
                                      const struct bracket *bracket, struct mark mark) {
    uint32_t known = map_index(&editor->by_key, key);
    if (known != NONE && !bracket->nests)
        return &editor->slots.items[known];
    if (editor->free_slots.count == 0) {
        array_push(&editor->free_slots, (uint32_t)editor->slots.count);
        array_push(&editor->slots, (struct open_bracket){0});
    }
    uint32_t index = editor->free_slots.items[--editor->free_slots.count];
    map_put(&editor->by_key, key, index);
    struct open_bracket *slot = &editor->slots.items[index];
    slot->bracket = bracket;
    slot->opened = mark;
    slot->shadowed = known;
    slot->records.count = 0;
    return slot;
}

/* Returns whether one was open. */
static bool close_slot(struct bracket_editor *editor, uint64_t key) {
    uint32_t index = (uint32_t)map_remove(&editor->by_key, key);
    if (index == NONE)
        return false;
    struct open_bracket *slot = &editor->slots.items[index];
    if (slot->shadowed != NONE)
        map_put(&editor->by_key, key, slot->shadowed);
    slot->bracket = NULL;
    array_push(&editor->free_slots, index);
    return true;
}

/* Those that began before the window are not followed, so their later records find nothing open. */
static void follow_operation(struct bracket_editor *editor, uint64_t key,
                             const struct bracket *bracket, struct mark mark) {
    uint32_t open = map_index(&editor->by_key, key);
    bool stays = open != NONE;
    if (bracket->role == BRACKET_OPENS) {
        struct open_bracket *slot = open_slot(editor, key, bracket, mark);
        array_push(&slot->records, mark);
        return;
    }
    if (bracket->role == BRACKET_CLOSES)
        editor->operation_followable |= close_slot(editor, key);
    else if (open != NONE)
        array_push(&editor->slots.items[open].records, mark);
    else if (bracket->role == BRACKET_FOLLOWS)
        stays = editor->operation_followable;
    if (!stays)
        edits_drop(editor->edits, mark);
}

static void follow_state(struct bracket_editor *editor, uint64_t key, const struct bracket *bracket,
                         struct mark mark) {
    if (bracket->role == BRACKET_CLOSES) {
        close_slot(editor, key);
        return;
    }
    struct open_bracket *slot = open_slot(editor, key, bracket, mark);
    struct record spare = slot->opener;
    slot->opened = mark;
    slot->opener = editor->record;
    editor->record = spare;
}

/* Whether the lane or process that a bracket belongs to has events from `time` on. */
static bool lives_until(const struct bracket_editor *editor, const struct open_bracket *slot,
                        ticks time) {
    if (slot->bracket->per_lane)
        return tree_range(index_tree(editor->index, slot->opened.lane)).end >= time;
    return editor->edits->last_time >= time;
}

static void reach_window(struct bracket_editor *editor) {
    if (editor->window_reached)
        return;
    editor->window_reached = true;
    array_each(slot, &editor->slots)
        if (slot->bracket &&
            (editor->edits->hangs || lives_until(editor, slot, editor->edits->window.begin)))
            array_push(&edits_of(editor->edits, slot->opened.lane)->at_begin,
                       (struct addition){slot->opened.position, record_reopening(&slot->opener)});
}

/* On a GPU stream, transfers are copies, which are on the stack like calls. */
static bool is_copy(const struct bracket_editor *editor, const struct lane_event *record) {
    return event_moves_stack(record->event->kind) &&
           editor->index->definitions->lanes.items[record->lane].kind == LANE_GPU;
}

void bracket_editor_add(struct bracket_editor *editor, const struct lane_event *record) {
    const struct bracket *bracket = bracket_of(record->batch, record->event);
    struct range window = editor->edits->window;
    bool is_operation = bracket->sort == BRACKET_OPERATION;
    bool is_state = bracket->sort == BRACKET_STATE || bracket->sort == BRACKET_RESOURCE;
    if (record->event->time >= window.begin)
        reach_window(editor);
    bool matters = is_state || (is_operation && editor->window_reached && !is_copy(editor, record));
    if (!matters || record->event->time >= window.end ||
        !record_decode(&editor->record, record->batch, record->event))
        return;
    uint64_t key = bracket_key(&editor->record, record->lane);
    if (is_operation)
        follow_operation(editor, key, bracket, mark_of(record));
    else
        follow_state(editor, key, bracket, mark_of(record));
}

void bracket_editor_finish(struct bracket_editor *editor) {
    struct edits *edits = editor->edits;
    reach_window(editor);
    array_each(slot, &editor->slots) {
        unsigned sort = slot->bracket ? slot->bracket->sort : BRACKET_NONE;
        if (sort == BRACKET_OPERATION && edits_outlive_window(edits))
            edits_drop_all(edits, &slot->records);
        if (sort == BRACKET_STATE && !edits->hangs && lives_until(editor, slot, edits->window.end))
            array_push(&edits_of(edits, slot->opened.lane)->at_end,
                       (struct addition){slot->opened.position, record_closing(&slot->opener)});
        record_free(&slot->opener);
        array_free(&slot->records);
    }
    record_free(&editor->record);
    map_free(&editor->by_key);
    array_free(&editor->slots);
    array_free(&editor->free_slots);
}
