#include "index/query/open_calls.h"

#include "index/query/calls.h"

#include <string.h>

void open_calls_follow(struct open_calls *open, const struct stack_tracker *tracker,
                       const struct decoded_leaf *decoded, size_t step, call_handler *ended,
                       void *context) {
    const struct step *change = &decoded->steps[step];
    if (change->kept < open->stack.count && step_moves_frames(tracker, change)) {
        struct open_call *call = &open->stack.items[change->kept];
        ended(context, call, change->time);
        memmove(call, call + 1, (--open->stack.count - change->kept) * sizeof *call);
        return;
    }
    while (open->stack.count > change->kept)
        ended(context, &open->stack.items[--open->stack.count], change->time);
    if (change->entered == 0)
        return;

    size_t first = open->stack.count;
    array_reserve(&open->stack, first + change->entered);
    const struct path_slot *frame = stack_tracker_slot(tracker, change->path);
    for (size_t i = change->entered; i-- > 0; frame = frame->parent)
        open->stack.items[first + i] = (struct open_call){
            frame->path, change->time, position_of(decoded->leaf, step), open->begun + i};
    open->stack.count += change->entered;
    open->begun += change->entered;
}

struct scanning {
    struct query *query;
    uint32_t lane;
    struct range window;
    const struct call_scan *scan;
    struct open_calls open;
    bool in_step; /* `open` is the stack before the next leaf. */
};

static void clip_call(void *context, const struct open_call *call, ticks end) {
    const struct scanning *scanning = context;
    if (call->begin >= scanning->window.begin) {
        scanning->scan->handle(scanning->scan->context, call, end);
    } else if (end > scanning->window.begin) {
        struct open_call clipped = *call;
        clipped.begin = scanning->window.begin;
        scanning->scan->handle(scanning->scan->context, &clipped, end);
    }
}

/* Looks up the calls that are open before a leaf, apart from those that are known. */
static void catch_up(struct scanning *scanning, size_t leaf) {
    struct query *query = scanning->query;
    uint32_t path = index_tree(query->index, scanning->lane)->leaves.items[leaf].path;
    uint32_t depth = paths_get(query->index->paths, path)->depth;
    position before = NO_POSITION;
    if (depth > 0)
        before = position_of(leaf - 1, query_decode(query, scanning->lane, leaf - 1)->count - 1);
    for (struct call call; scanning->open.stack.count < depth;) {
        if (!call_after_step(query, scanning->lane, before,
                             (uint32_t)scanning->open.stack.count + 1, &call))
            break;
        array_push(&scanning->open.stack, (struct open_call){call.path, call.span.begin, call.enter,
                                                             scanning->open.begun++});
    }
    scanning->in_step = true;
}

static enum visit scan_part(void *context, const struct tree_node *node) {
    struct scanning *scanning = context;
    const struct call_scan *scan = scanning->scan;
    if (cancelled(scanning->query->cancel))
        return VISIT_STOP;
    if (scan->skips && node->range.end < scanning->window.end && scan->skips(scan->context, node)) {
        scanning->open.stack.count = SMALLER(scanning->open.stack.count, node->summary->min_depth);
        scanning->in_step = false;
        return VISIT_NEXT;
    }
    if (!node->is_leaf)
        return VISIT_DESCEND;
    if (!scanning->in_step)
        catch_up(scanning, node->first_leaf);
    const struct decoded_leaf *decoded =
        query_decode(scanning->query, scanning->lane, node->first_leaf);
    for (size_t i = 0; i < decoded->count && decoded->steps[i].time < scanning->window.end; i++)
        open_calls_follow(&scanning->open, &scanning->query->tracker, decoded, i, clip_call,
                          scanning);
    if (scan->after_leaf)
        scan->after_leaf(scan->context, &scanning->open);
    return VISIT_NEXT;
}

void calls_in_window(struct query *query, uint32_t lane, struct range window,
                     const struct call_scan *scan) {
    struct scanning scanning = {.query = query, .lane = lane, .window = window, .scan = scan};
    tree_visit_window(index_tree(query->index, lane), window, scan_part, &scanning);
    while (scanning.in_step && scanning.open.stack.count > 0)
        clip_call(&scanning, &scanning.open.stack.items[--scanning.open.stack.count], window.end);
    array_free(&scanning.open.stack);
}
