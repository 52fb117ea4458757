#include "index/query/call_lists.h"

#include "base/merge_heap.h"
#include "index/query/calls.h"
#include "index/tasks/task_calls.h"
#include "index/tasks/tasks.h"

static bool is_listed(const struct call_listing *listing, uint32_t path) {
    uint32_t region = paths_get(listing->index->paths, path)->region;
    return path != PATH_ROOT && !region_is_copy(region) && listing->regions[region];
}

/* Calls are known when they end. Those of one leaf wait here to be put in order, and the ends of
 * those that outlast it are looked up. */
struct ordering {
    const struct call_listing *listing;
    struct query *side_query;
    uint32_t lane;
    uint64_t first_number;             /* Calls before this have been handed over. */
    ARRAY(struct listed_call) waiting; /* By number; PATH_ROOT where none is to be listed. */
    cancel_token stopped;
};

static void keep_call(void *context, const struct open_call *call, ticks end) {
    struct ordering *ordering = context;
    if (call->number < ordering->first_number || !is_listed(ordering->listing, call->path))
        return;
    size_t place = call->number - ordering->first_number;
    while (ordering->waiting.count <= place)
        array_push(&ordering->waiting, (struct listed_call){.path = PATH_ROOT});
    ordering->waiting.items[place] = (struct listed_call){
        ordering->lane, call->path, {call->begin, end}, call->step, end - call->begin};
}

static void keep_open_call(struct ordering *ordering, struct open_call open) {
    const struct call_listing *listing = ordering->listing;
    struct call call;
    if (!is_listed(listing, open.path) ||
        !call_after_step(ordering->side_query, ordering->lane, open.step,
                         paths_get(listing->index->paths, open.path)->depth, &call))
        return;
    if (open.begin < listing->window.begin && call.span.end <= listing->window.begin)
        return;
    open.begin = LARGER(open.begin, listing->window.begin);
    keep_call(ordering, &open, SMALLER(call.span.end, listing->window.end));
}

static void hand_over_leaf(void *context, const struct open_calls *open) {
    struct ordering *ordering = context;
    const struct call_listing *listing = ordering->listing;
    for (size_t i = open->stack.count;
         i-- > 0 && open->stack.items[i].number >= ordering->first_number;)
        keep_open_call(ordering, open->stack.items[i]);
    array_each(call, &ordering->waiting)
        if (cancelled(listing->cancel) ||
            (call->path != PATH_ROOT && !cancelled(&ordering->stopped) &&
             !listing->handle(listing->context, call)))
            atomic_store(&ordering->stopped, true);
    ordering->waiting.count = 0;
    ordering->first_number = open->begun;
}

/* Returns false for a lane that switches no tasks. All that do are listed with the first of them.
 */
static bool list_task_calls(const struct call_listing *listing, uint32_t lane,
                            listed_call_handler *handle, void *context) {
    if (leads_task_lanes(listing->index, lane))
        task_calls_in_window(listing->index, rank_of(listing->index->definitions, lane),
                             listing->window, handle, context, listing->cancel);
    return index_switches(listing->index, lane) != NULL;
}

static bool hand_over_task_call(void *context, const struct listed_call *call) {
    struct ordering *ordering = context;
    const struct call_listing *listing = ordering->listing;
    if (!cancelled(&ordering->stopped) && is_listed(listing, call->path) &&
        !listing->handle(listing->context, call))
        atomic_store(&ordering->stopped, true);
    return !cancelled(&ordering->stopped);
}

void calls_list_all(const struct call_listing *listing) {
    struct ordering ordering = {.listing = listing, .side_query = query_open(listing->index, NULL)};
    struct query *query = query_open(listing->index, &ordering.stopped);
    array_each(lane, listing->lanes) {
        ordering.lane = *lane;
        ordering.first_number = 0;
        if (!list_task_calls(listing, *lane, hand_over_task_call, &ordering))
            calls_in_window(query, *lane, listing->window,
                            &(struct call_scan){keep_call, NULL, hand_over_leaf, &ordering});
    }
    query_close(query);
    query_close(ordering.side_query);
    array_free(&ordering.waiting);
}

/* The greatest of the lengths offered, as a heap with the least on top. */
struct top_k {
    merge_heap lengths;
    size_t places;
};

static bool top_k_takes(const struct top_k *top, ticks length) {
    return top->lengths.count == 0 || top->lengths.count < top->places ||
           length > merge_heap_least_key(&top->lengths);
}

static void top_k_add(struct top_k *top, ticks length) {
    if (top->lengths.count < LARGER(top->places, 1))
        merge_heap_add(&top->lengths, merge_entry_of(length, 0, 0));
    else
        merge_heap_replace_top(&top->lengths, merge_entry_of(length, 0, 0));
}

struct top_search {
    const struct call_listing *listing;
    uint32_t lane;
    ticks least; /* Enough calls are known to be this long. */
    struct top_k top;
};

/* Each total of the lowest nodes knows one call's length. That alone rules out most nodes. */
static ticks length_known_from_nodes(const struct call_listing *listing, size_t count) {
    struct top_k top = {.places = count};
    array_each(lane, listing->lanes) {
        if (index_switches(listing->index, *lane))
            continue; /* Several of its totals may know fragments of one call. */
        const struct tree *tree = index_tree(listing->index, *lane);
        size_t end = tree_leaves_before(tree, listing->window.end) / FAN_OUT;
        for (size_t index = tree_leaves_before(tree, listing->window.begin) / FAN_OUT + 1;
             index + 1 < end; index++) {
            const struct node *node = &tree->levels[0].items[index];
            const struct total *totals = tree->totals.items + node->first_total;
            ticks unclipped = tree->leaves.items[index * FAN_OUT].start - listing->window.begin;
            for (const struct total *total = totals; total < totals + node->total_count; total++)
                if (top_k_takes(&top, total->longest) && total->longest <= unclipped &&
                    is_listed(listing, total->path))
                    top_k_add(&top, total->longest);
        }
    }
    ticks length = count > 0 && top.lengths.count == count ? merge_heap_least_key(&top.lengths) : 0;
    array_free(&top.lengths);
    return length;
}

static bool qualifies(const struct top_search *search, ticks length) {
    return length >= search->least && top_k_takes(&search->top, length);
}

static bool has_none_long_enough(void *context, const struct tree_node *part) {
    const struct top_search *search = context;
    for (size_t i = 0; i < part->total_count; i++)
        if (qualifies(search, part->totals[i].longest) &&
            is_listed(search->listing, part->totals[i].path))
            return false;
    return part->total_count > 0 || !qualifies(search, part->longest);
}

static bool offer_listed_call(void *context, const struct listed_call *call) {
    struct top_search *search = context;
    const struct call_listing *listing = search->listing;
    if (qualifies(search, call->length) && is_listed(listing, call->path)) {
        top_k_add(&search->top, call->length);
        listing->handle(listing->context, call);
    }
    return true;
}

static void offer_call(void *context, const struct open_call *call, ticks end) {
    struct top_search *search = context;
    offer_listed_call(
        search, &(struct listed_call){
                    search->lane, call->path, {call->begin, end}, call->step, end - call->begin});
}

void calls_list_longest(const struct call_listing *listing, size_t count) {
    struct top_search search = {
        .listing = listing, .least = length_known_from_nodes(listing, count), .top.places = count};
    struct query *query = query_open(listing->index, listing->cancel);
    array_each(lane, listing->lanes) {
        search.lane = *lane;
        if (!list_task_calls(listing, *lane, offer_listed_call, &search))
            calls_in_window(query, *lane, listing->window,
                            &(struct call_scan){offer_call, has_none_long_enough, NULL, &search});
    }
    query_close(query);
    array_free(&search.top.lengths);
}
