#include "export/cut.h"

#include "analysis/lanes.h"
#include "export/bracket_editor.h"
#include "export/collective_editor.h"
#include "export/cut_lane.h"
#include "export/message_editor.h"
#include "export/staging.h"
#include "otf2/brackets.h"
#include "otf2/fields.h"

struct cut {
    const struct trace *trace;
    const struct selection *selection;
    struct writer *writer;
    struct channels *channels;
    struct circles circles;
    atomic_bool has_events;
};

struct editors {
    struct edits *edits;
    struct message_editor messages;
    struct collective_editor collectives;
    struct bracket_editor brackets;
    struct task_editor *tasks;
};

static void add_test(struct editors *editors, const struct scanned *record) {
    struct message_event test;
    if (!range_holds(editors->edits->window, record->mark.time))
        return;
    bool has_owner =
        read_message(record->batch, record->event, &test) &&
        (message_editor_add_test(&editors->messages, test.request, record->mark) ||
         collective_editor_add_test(&editors->collectives, test.request, record->mark));
    if (!has_owner)
        edits_drop(editors->edits, record->mark);
}

static bool edit_record(void *context, const struct scanned *record) {
    struct editors *editors = context;
    if (record->mark.time >= editors->edits->window.end &&
        !message_editor_waits(&editors->messages) &&
        !collective_editor_waits(&editors->collectives))
        return false;
    task_editor_add(editors->tasks, record);
    if (message_editor_add(&editors->messages, record) ||
        collective_editor_add(&editors->collectives, record))
        return true;
    if (bracket_of(record->batch, record->event)->sort == BRACKET_REQUEST_TEST)
        add_test(editors, record);
    else
        bracket_editor_add(&editors->brackets, record);
    return true;
}

static void edit_rank(struct cut *cut, uint32_t rank, struct edits *edits,
                      struct task_editor *tasks, struct query *query) {
    struct index *index = cut->trace->index;
    struct editors editors = {
        .edits = edits,
        .messages = message_editor_new(index, cut->selection, cut->channels, edits),
        .collectives = {.definitions = index->definitions,
                        .window = edits->window,
                        .survey = &cut->circles,
                        .edits = edits},
        .brackets = {.index = index, .edits = edits},
        .tasks = tasks,
    };
    rank_scan(index, rank, query->cancel, edit_record, &editors);
    message_editor_finish(&editors.messages);
    collective_editor_finish(&editors.collectives);
    bracket_editor_finish(&editors.brackets);
    task_editor_finish(tasks, query);
    edits_finish(edits);
}

static void cut_rank(struct cut *cut, uint32_t rank, struct query *query) {
    struct range window = cut->selection->window;
    struct edits edits = edits_new(query->index, rank, window);
    struct task_editor tasks = task_editor_new(query->index, rank, &edits);
    struct lane_stacks *stacks = task_stacks_new(query->index, rank, window, query->cancel);
    edit_rank(cut, rank, &edits, &tasks, query);
    for (uint32_t i = 0; i < edits.lane_count; i++)
        if (cut_lane(query, edits.first_lane + i, &edits, &tasks, &stacks[i], cut->writer) > 0)
            cut->has_events = true;
    task_stacks_free(stacks, edits.lane_count);
    task_editor_free(&tasks);
    edits_free(&edits);
}

static void write_rank(void *context, size_t rank, struct query *query) {
    struct cut *cut = context;
    if (writer_failed(cut->writer))
        return;
    struct range window = cut->selection->window;
    if (rank_set_holds(&cut->selection->ranks, (uint32_t)rank) && window.begin < window.end) {
        cut_rank(cut, (uint32_t)rank, query);
        return;
    }
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    for (uint32_t i = 0; i < process->lane_count; i++)
        lane_writer_close(lane_writer_open(cut->writer, process->first_lane + i));
}

static void mark_losses(const struct cut *cut) {
    struct index *index = index_unfiltered(cut->trace->index);
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++)
        if (rank_set_holds(&cut->selection->ranks, rank_of(index->definitions, lane)) &&
            lanes_known_until(index, lane, 1) < cut->selection->window.end)
            writer_mark_loss(cut->writer, lane);
}

static bool check_result(const struct cut *cut, const cancel_token *cancel, struct error *error) {
    if (cancelled(cancel))
        return fail(error, "interrupted");
    if (!trace_check(cut->trace, error))
        return false;
    return cut->has_events || writer_failed(cut->writer) ||
           fail(error, "the selection holds no events");
}

/* The most bytes that one lane's file has in the window. */
static uint64_t longest_lane(const struct trace *trace, struct range window) {
    uint64_t longest = 0;
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        const struct tree *tree = index_tree(trace->index, lane);
        size_t first = LARGER(tree_leaves_before(tree, window.begin), 1) - 1;
        size_t end = tree_leaves_before(tree, window.end);
        if (end > first) {
            size_t last = SMALLER(end, tree_leaf_count(tree) - 1);
            longest =
                LARGER(longest, tree->leaves.items[last].offset - tree->leaves.items[first].offset);
        }
    }
    return longest;
}

static bool write_archive(const struct trace *trace, const struct selection *selection,
                          const char *folder, const cancel_token *cancel, struct error *error) {
    struct cut cut = {.trace = trace,
                      .selection = selection,
                      .writer = writer_open(trace->archive, folder,
                                            longest_lane(trace, selection->window), error)};
    if (!cut.writer)
        return false;
    cut.channels = channels_new(trace, selection, NULL, cancel);
    cut.circles = circles_survey(trace, selection, cancel);
    queries_run(trace->index, trace->threads, trace->definitions->ranks.count, write_rank, &cut,
                cancel);
    mark_losses(&cut);
    channels_free(cut.channels);
    circles_free(&cut.circles);
    if (check_result(&cut, cancel, error))
        return writer_finish(cut.writer, error);
    writer_abandon(cut.writer);
    return false;
}

bool cut_check_folder(const char *folder, struct error *error) {
    return staging_check(folder, error);
}

bool export_cut(const struct trace *trace, const struct selection *selection, const char *folder,
                const cancel_token *cancel, struct error *error) {
    struct staging staging;
    if (!staging_begin(&staging, folder, &trace->archive->anchor, error))
        return false;
    struct error cause;
    if (write_archive(trace, selection, staging.temporary, cancel, &cause))
        return staging_finish(&staging, error);
    staging_abandon(&staging);
    return fail(error, "%s was not written: %s", folder, cause.message);
}
