#include "index/tasks/tasks.h"

#include "base/merge_heap.h"
#include "base/search.h"

#include <stdlib.h>

const struct task_table *index_tasks(const struct index *index, uint32_t rank) {
    static const struct task_table empty;
    return atomic_load(&index->complete) && index->tasks ? &index->tasks[rank] : &empty;
}

bool tasks_present(const struct index *index) {
    return atomic_load(&index->complete) && index->tasks;
}

uint64_t task_label(const struct index *index, uint32_t rank, uint32_t task) {
    uint64_t label = (uint64_t)task + 1;
    for (uint32_t earlier = 0; earlier < rank; earlier++)
        label += index_tasks(index, earlier)->tasks.count;
    return label;
}

uint64_t switches_through(const struct index *index, const struct decoded_leaf *decoded,
                          size_t step) {
    const struct switch_list *list =
        decoded->lane == NONE ? NULL : index_switches(index, decoded->lane);
    uint64_t count = list ? list->first_of_leaf.items[decoded->leaf] : 0;
    for (size_t i = 0; list && i <= step; i++)
        count += step_resumes(decoded, i);
    return count;
}

uint32_t tasks_running(struct query *query, uint32_t lane, position step) {
    struct switch_reader reader = {.list = index_switches(query->index, lane)};
    if (!reader.list || step == NO_POSITION)
        return NONE;
    const struct decoded_leaf *decoded = query_decode(query, lane, step / POSITIONS_PER_LEAF);
    reader.next = switches_through(query->index, decoded, step % POSITIONS_PER_LEAF);
    struct task_switch change;
    return reader.next-- > 0 && switch_read(&reader, &change) ? change.task : NONE;
}

position switch_position(struct query *query, uint32_t lane, uint64_t number) {
    const uint64_t *firsts = index_switches(query->index, lane)->first_of_leaf.items;
    size_t leaves = tree_leaf_count(index_tree(query->index, lane));
    size_t leaf = count_while(i, leaves - (leaves > 0), firsts[i + 1] <= number);
    const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
    uint64_t next = firsts[leaf];
    for (size_t step = 0; step < decoded->count; step++)
        if (step_resumes(decoded, step) && next++ == number)
            return position_of(leaf, step);
    return NO_POSITION;
}

void tasks_suspended_at(struct query *query, uint32_t lane, ticks time, suspension_handler *handle,
                        void *context) {
    const struct switch_list *list = index_switches(query->index, lane);
    if (!list)
        return;
    for (size_t block = switch_reader_before(list, time).next / SWITCH_BLOCK;
         block < list->blocks.count; block++) {
        if (list->blocks.items[block].earliest_suspension >= time)
            continue;
        struct switch_reader reader = {.list = list, .next = block * SWITCH_BLOCK};
        for (struct task_switch change;
             reader.next < (block + 1) * SWITCH_BLOCK && switch_read(&reader, &change);) {
            if (change.suspended_since >= time || change.time <= time)
                continue;
            /* The step, unlike the switch, has the path as any filter leaves it. */
            position step = switch_position(query, lane, reader.next - 1);
            if (step != NO_POSITION)
                handle(context, change.task, query->decoded.steps[step % POSITIONS_PER_LEAF].path,
                       step);
        }
    }
}

struct fragment_reader {
    struct switch_reader switches;
    struct task_switch ahead;
    bool has_ahead;
    ticks lane_end;
    uint32_t turn; /* The turn of the switch that begins the fragment. */
    struct fragment fragment;
};

/* After a completion, the task before runs until the next switch. If that takes no time, it did
 * not. */
static bool read_fragment(struct fragment_reader *reader, ticks from) {
    struct fragment *fragment = &reader->fragment;
    while (reader->has_ahead) {
        struct task_switch first = reader->ahead;
        bool is_confirmed = !first.completes;
        fragment->number = reader->switches.next - 1;
        while ((reader->has_ahead = switch_read(&reader->switches, &reader->ahead)) &&
               reader->ahead.stays)
            is_confirmed = true;
        fragment->task = first.task;
        reader->turn = first.turn;
        fragment->span =
            (struct range){first.time, reader->has_ahead ? reader->ahead.time
                                                         : LARGER(reader->lane_end, first.time)};
        fragment->completes = reader->has_ahead && reader->ahead.completes;
        if (first.task != NONE && fragment->span.end >= from &&
            (is_confirmed || fragment->completes || range_length(fragment->span) > 0))
            return true;
    }
    return false;
}

static struct merge_entry merge_entry_for(const struct fragment_reader *readers, uint32_t thread) {
    return merge_entry_of(readers[thread].fragment.span.begin, readers[thread].turn, thread);
}

void fragments_from(const struct index *index, uint32_t rank, ticks from, fragment_handler *handle,
                    void *context) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct fragment_reader *readers = memory_new(process->lane_count, sizeof *readers);
    merge_heap order = {0};
    for (uint32_t thread = 0; thread < process->lane_count; thread++) {
        struct fragment_reader *reader = &readers[thread];
        uint32_t lane = reader->fragment.lane = process->first_lane + thread;
        reader->switches = switch_reader_before(index_switches(index, lane), from);
        reader->switches.next -= SMALLER(reader->switches.next, SWITCH_BLOCK);
        reader->has_ahead = switch_read(&reader->switches, &reader->ahead);
        reader->lane_end = reader->has_ahead ? tree_range(index_tree(index, lane)).end : 0;
        if (read_fragment(reader, from))
            merge_heap_add(&order, merge_entry_for(readers, thread));
    }
    while (order.count > 0 && handle(context, &readers[merge_heap_top(&order)].fragment)) {
        if (read_fragment(&readers[merge_heap_top(&order)], from))
            merge_heap_replace_top(&order, merge_entry_for(readers, merge_heap_top(&order)));
        else
            merge_heap_drop_top(&order);
    }
    array_free(&order);
    free(readers);
}
