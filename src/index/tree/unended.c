#include "index/tree/unended.h"

#include "otf2/archive/cut_notes.h"
#include "otf2/events/call_hints.h"

/* Calls that are open at a lane's end may be a recursion in which the run was killed, so it takes
 * this many times more of them. And a stray end may make an unended call look like a recursion. */
enum { OPEN_PER_ABANDONED = 32, UNENDED_PER_RECURSION = 4 };

enum fate { ENDED, ABANDONED, OPEN_AT_END, FATES };

struct frame {
    uint32_t region;
    bool is_begun_again; /* While this call was open. */
    size_t outer;        /* The depth of the region's next open call; 0 without one. */
};

struct region_calls {
    size_t innermost;      /* The depth of its open call; 0 without one. */
    uint64_t fates[FATES]; /* Of its calls in which it was begun again. */
};

struct scan {
    const struct definitions *definitions;
    ARRAY(struct frame) stack;
    struct region_calls *regions;
    uint64_t stray_leaves;
    /* tview record ends all that is open inside a call as that ends, with leaves of one time. So a
     * leave's meaning shows only in the events after it. */
    index_array leaves;
    ticks leave_time;
};

static void end_innermost(struct scan *scan, enum fate fate) {
    const struct frame *frame = &scan->stack.items[--scan->stack.count];
    scan->regions[frame->region].innermost = frame->outer;
    scan->regions[frame->region].fates[fate] += frame->is_begun_again;
}

/* `forced` is the fate of the calls that the recorder ended. */
static void apply_leaves(struct scan *scan, enum fate forced) {
    const index_array *leaves = &scan->leaves;
    for (size_t i = 0; i < leaves->count; i++) {
        size_t depth = scan->regions[leaves->items[i]].innermost;
        scan->stray_leaves += depth == 0;
        if (depth == 0)
            continue;
        while (scan->stack.count > depth)
            end_innermost(scan, ABANDONED);
        bool is_forced =
            i + 1 < leaves->count || (i > 0 && leaves->items[i - 1] == leaves->items[i]);
        end_innermost(scan,
                      is_forced && scan->definitions->habits.closes_calls_at_exit ? forced : ENDED);
    }
    scan->leaves.count = 0;
}

static void follow_event(struct scan *scan, const struct batch *batch, const struct event *event) {
    if (scan->leaves.count > 0 && (event->time != scan->leave_time || event->kind == EVENT_ENTER ||
                                   event_ends_lane(batch, event)))
        apply_leaves(scan, ABANDONED);
    if (event->kind == EVENT_LEAVE) {
        array_push(&scan->leaves, event->region);
        scan->leave_time = event->time;
    } else if (event->kind == EVENT_ENTER) {
        struct region_calls *calls = &scan->regions[event->region];
        if (calls->innermost > 0 && calls->innermost <= scan->stack.count)
            scan->stack.items[calls->innermost - 1].is_begun_again = true;
        array_push(&scan->stack, (struct frame){event->region, false, calls->innermost});
        calls->innermost = scan->stack.count;
    }
}

/* Where leaves are left over, the calls do end, but under other names, as APEX's tasks do. */
static bool is_unended(const struct scan *scan, uint32_t region) {
    const uint64_t *fates = scan->regions[region].fates;
    bool is_state = scan->definitions->regions.items[region].is_state;
    uint64_t least = is_state ? 1 : LEAST_UNENDED_CALLS;
    /* tview record ends every function that is left, so those that stay open are a recursion. */
    bool may_stay_open = is_state || !scan->definitions->habits.closes_calls_at_exit;
    return (fates[ABANDONED] >= least ||
            (may_stay_open && fates[OPEN_AT_END] >= least * OPEN_PER_ABANDONED)) &&
           fates[ABANDONED] + fates[OPEN_AT_END] >
               LARGER(UNENDED_PER_RECURSION * fates[ENDED], scan->stray_leaves);
}

bool find_unended_regions(const struct archive *archive, uint32_t lane, struct lane_repair *repair,
                          const cancel_token *cancel) {
    const struct definitions *definitions = archive_definitions(archive);
    struct cursor cursor;
    if (has_cut_note(archive, MENDED_NOTE) || cursor_open(&cursor, archive, lane) != 0)
        return false;
    struct scan scan = {.definitions = definitions,
                        .regions = memory_new(definitions->regions.count, sizeof *scan.regions)};
    for (struct batch batch; !cancelled(cancel) && cursor_read(&cursor, &batch);)
        for (size_t i = 0; i < batch.count; i++)
            follow_event(&scan, &batch, &batch.events[i]);
    cursor_close(&cursor);
    apply_leaves(&scan, OPEN_AT_END); /* Those of a recording that stopped. */
    while (scan.stack.count > 0)
        end_innermost(&scan, OPEN_AT_END);

    for (uint32_t region = BUILT_IN_REGIONS; region < definitions->regions.count; region++)
        if (repair->unended_count < MOST_UNENDED_REGIONS && is_unended(&scan, region))
            repair->unended[repair->unended_count++] = region;
    array_free(&scan.stack);
    array_free(&scan.leaves);
    free(scan.regions);
    return repair->unended_count > 0;
}
