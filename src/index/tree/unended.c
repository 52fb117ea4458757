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

struct region_path_totals {
    size_t innermost;      /* The depth of its open call; 0 without one. */
    uint64_t fates[FATES]; /* Of its calls in which it was begun again. */
};

struct survey {
    const struct definitions *definitions;
    ARRAY(struct frame) stack;
    struct region_path_totals *regions;
    uint64_t stray_leaves;
    /* tview record ends all that is open inside a call as that ends, with leaves of one time. So a
     * leave's meaning shows only in the events after it. */
    index_array leaves;
    ticks leave_time;
};

static void end_innermost(struct survey *survey, enum fate fate) {
    const struct frame *frame = &survey->stack.items[--survey->stack.count];
    survey->regions[frame->region].innermost = frame->outer;
    survey->regions[frame->region].fates[fate] += frame->is_begun_again;
}

/* `forced` is the fate of the calls that the recorder ended. */
static void apply_leaves(struct survey *survey, enum fate forced) {
    const index_array *leaves = &survey->leaves;
    for (size_t i = 0; i < leaves->count; i++) {
        size_t depth = survey->regions[leaves->items[i]].innermost;
        survey->stray_leaves += depth == 0;
        if (depth == 0)
            continue;
        while (survey->stack.count > depth)
            end_innermost(survey, ABANDONED);
        bool is_forced =
            i + 1 < leaves->count || (i > 0 && leaves->items[i - 1] == leaves->items[i]);
        end_innermost(
            survey, is_forced && survey->definitions->habits.closes_calls_at_exit ? forced : ENDED);
    }
    survey->leaves.count = 0;
}

static void follow_event(struct survey *survey, const struct batch *batch,
                         const struct event *event) {
    if (survey->leaves.count > 0 && (event->time != survey->leave_time ||
                                     event->kind == EVENT_ENTER || event_ends_lane(batch, event)))
        apply_leaves(survey, ABANDONED);
    if (event->kind == EVENT_LEAVE) {
        array_push(&survey->leaves, event->region);
        survey->leave_time = event->time;
    } else if (event->kind == EVENT_ENTER) {
        struct region_path_totals *totals = &survey->regions[event->region];
        if (totals->innermost > 0 && totals->innermost <= survey->stack.count)
            survey->stack.items[totals->innermost - 1].is_begun_again = true;
        array_push(&survey->stack, (struct frame){event->region, false, totals->innermost});
        totals->innermost = survey->stack.count;
    }
}

/* Where leaves are left over, the calls do end, but under other names, as APEX's tasks do. */
static bool is_unended(const struct survey *survey, uint32_t region) {
    const uint64_t *fates = survey->regions[region].fates;
    uint64_t least = survey->definitions->regions.items[region].is_state ? 1 : LEAST_UNENDED_CALLS;
    return (fates[ABANDONED] >= least || fates[OPEN_AT_END] >= least * OPEN_PER_ABANDONED) &&
           fates[ABANDONED] + fates[OPEN_AT_END] >
               LARGER(UNENDED_PER_RECURSION * fates[ENDED], survey->stray_leaves);
}

bool find_unended_regions(const struct archive *archive, uint32_t lane, struct lane_repair *repair,
                          const cancel_token *cancel) {
    const struct definitions *definitions = archive_definitions(archive);
    struct cursor cursor;
    if (has_cut_note(archive, MENDED_NOTE) || cursor_open(&cursor, archive, lane) != 0)
        return false;
    struct survey survey = {.definitions = definitions,
                            .regions =
                                memory_new(definitions->regions.count, sizeof *survey.regions)};
    for (struct batch batch; !cancelled(cancel) && cursor_read(&cursor, &batch);)
        for (size_t i = 0; i < batch.count; i++)
            follow_event(&survey, &batch, &batch.events[i]);
    cursor_close(&cursor);
    apply_leaves(&survey, OPEN_AT_END); /* Those of a recording that stopped. */
    while (survey.stack.count > 0)
        end_innermost(&survey, OPEN_AT_END);

    for (uint32_t region = BUILT_IN_REGIONS; region < definitions->regions.count; region++)
        if (repair->unended_count < MOST_UNENDED_REGIONS && is_unended(&survey, region))
            repair->unended[repair->unended_count++] = region;
    array_free(&survey.stack);
    array_free(&survey.leaves);
    free(survey.regions);
    return repair->unended_count > 0;
}
