#include "export/edits.h"

#include "base/bits.h"

bool record_at(struct query *query, uint32_t lane, position step, struct record *record) {
    const struct batch *batch = &query_decode(query, lane, step / POSITIONS_PER_LEAF)->batch;
    size_t index = step % POSITIONS_PER_LEAF;
    return index < batch->count && record_decode(record, batch, &batch->events[index]);
}

struct edits edits_new(const struct index *index, uint32_t rank, struct range window) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct edits edits = {
        .window = window,
        .rank = rank,
        .first_lane = process->first_lane,
        .lane_count = process->lane_count,
        .innermost = FIRST_INNERMOST,
        .lanes = memory_new(process->lane_count, sizeof *edits.lanes),
    };
    for (uint32_t i = 0; i < process->lane_count; i++) {
        const struct tree *tree = index_tree(index, process->first_lane + i);
        if (tree->events == 0)
            continue;
        edits.last_time = LARGER(edits.last_time, tree_range(tree).end);
        edits.lanes[i].first_leaf = LARGER(tree_leaves_before(tree, window.begin), 1) - 1;
    }
    return edits;
}

static int compare_outermost_first(const void *a, const void *b) {
    return COMPARE(((const struct addition *)a)->opened, ((const struct addition *)b)->opened);
}

static int compare_innermost_first(const void *a, const void *b) {
    return -compare_outermost_first(a, b);
}

void edits_finish(struct edits *edits) {
    for (uint32_t i = 0; i < edits->lane_count; i++) {
        array_sort(&edits->lanes[i].at_begin, compare_outermost_first);
        array_sort(&edits->lanes[i].at_end, compare_innermost_first);
    }
}

static void free_additions(addition_array *additions) {
    array_each(addition, additions)
        record_free(&addition->record);
    array_free(additions);
}

void edits_free(struct edits *edits) {
    for (struct lane_edits *lane = edits->lanes; lane < edits->lanes + edits->lane_count; lane++) {
        array_free(&lane->dropped);
        free_additions(&lane->at_begin);
        free_additions(&lane->at_end);
        array_each(replacement, &lane->replacements)
            record_free(&replacement->record);
        keyed_free(&lane->replacements);
    }
    free(edits->lanes);
}

static uint64_t bit_of(const struct lane_edits *lane, position where) {
    return (where / POSITIONS_PER_LEAF - lane->first_leaf) * BATCH_SIZE +
           where % POSITIONS_PER_LEAF;
}

void edits_repeat(struct edits *edits, struct mark mark, struct record record) {
    array_push(&edits_of(edits, mark.lane)->at_begin, (struct addition){mark.position, record});
}

void edits_move_inside(struct edits *edits, struct mark mark, struct mark opened,
                       struct record record) {
    if (mark.time < edits->window.begin)
        edits_repeat(edits, mark, record);
    else if (mark.time < edits->window.end)
        edits_replace(edits, mark, (struct replacement){.record = record});
    else
        array_push(&edits_of(edits, mark.lane)->at_end,
                   (struct addition){
                       mark.lane == opened.lane ? opened.position : edits->innermost++, record});
}

void edits_drop(struct edits *edits, struct mark mark) {
    struct lane_edits *lane = edits_of(edits, mark.lane);
    if (range_holds(edits->window, mark.time))
        bits_add(&lane->dropped, bit_of(lane, mark.position));
}

void edits_replace(struct edits *edits, struct mark mark, struct replacement replacement) {
    struct lane_edits *lane = edits_of(edits, mark.lane);
    struct replacement *slot =
        keyed_at(&lane->replacements, mark.position, (struct replacement){0});
    record_free(&slot->record);
    *slot = replacement;
}

bool edits_dropped(const struct lane_edits *lane, position where) {
    return bits_hold(&lane->dropped, bit_of(lane, where));
}

const struct replacement *edits_replacement(const struct lane_edits *lane, position where) {
    return keyed_find(&lane->replacements, where);
}
