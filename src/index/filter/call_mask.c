#include "index/filter/call_mask.h"

struct viewing {
    const struct call_mask *call_mask;
    struct query *query;
    bool fits;
};

/* Works out the shown stacks from a depth on, up to the innermost frame. */
static void stack_up(struct viewing *viewing, size_t depth) {
    struct query *query = viewing->query;
    for (struct call_mask_frame *frame = query->frames.items + depth;
         frame < query->frames.items + query->frames.count; frame++) {
        uint32_t outer = frame[-1].shown_path;
        uint32_t path =
            frame->is_shown ? stack_tracker_child(&query->tracker, outer, frame->region) : outer;
        viewing->fits &= path != NONE;
        frame->shown_path = path == NONE ? outer : path;
        frame->shown_depth = (uint16_t)(frame[-1].shown_depth + (frame->shown_path != outer));
    }
}

/* Adds the frames of `path` that are not there yet. Their bits follow one another from `place`. */
static void add_frames(struct viewing *viewing, uint32_t path, const byte_array *bits,
                       uint64_t place) {
    struct query *query = viewing->query;
    const bool *by_path = viewing->call_mask->by_path;
    const struct path_slot *slot = stack_tracker_slot(&query->tracker, path);
    size_t first = query->frames.count;
    array_reserve(&query->frames, slot->depth + 1);
    query->frames.count = slot->depth + 1;
    for (; slot->depth >= first; slot = slot->parent) {
        struct call_mask_frame *frame = &query->frames.items[slot->depth];
        frame->region = slot->region;
        frame->is_shown =
            by_path ? by_path[slot->path] : bits_hold(bits, place + slot->depth - first);
    }
    stack_up(viewing, first);
}

/* Returns how many shown frames stay in place. */
static uint16_t take_out_frame(struct viewing *viewing, size_t depth) {
    struct query *query = viewing->query;
    struct call_mask_frame *frames = query->frames.items;
    uint16_t kept =
        frames[frames[depth].is_shown ? depth - 1 : query->frames.count - 1].shown_depth;
    query->frames.count--;
    for (size_t i = depth; i < query->frames.count; i++)
        frames[i] = frames[i + 1];
    stack_up(viewing, depth);
    return kept;
}

INLINE_CALLS bool call_mask_apply(const struct call_mask *call_mask, struct query *query) {
    struct viewing viewing = {call_mask, query, true};
    struct decoded_leaf *decoded = &query->decoded;
    struct leaf_bits bits =
        call_mask->by_path ? (struct leaf_bits){0} : call_mask->leaves.items[decoded->leaf];
    query->frames.count = 0;
    array_push(&query->frames, (struct call_mask_frame){.shown_path = PATH_ROOT});
    add_frames(&viewing, decoded->path_before, &call_mask->open, bits.first_open);
    decoded->path_before = array_last(&query->frames)->shown_path;

    for (struct step *step = decoded->steps; step < decoded->steps + decoded->count; step++) {
        uint16_t kept = query->frames.items[step->kept].shown_depth;
        uint16_t entered = 0;
        if (step_moves_frames(&query->tracker, step)) {
            kept = take_out_frame(&viewing, step->kept + 1U);
        } else {
            query->frames.count = step->kept + 1U;
            if (step->entered > 0)
                add_frames(&viewing, step->path, &call_mask->calls, bits.first_call);
            bits.first_call += step->entered;
            entered = (uint16_t)(array_last(&query->frames)->shown_depth - kept);
        }
        *step = (struct step){step->time, array_last(&query->frames)->shown_path, kept, entered};
    }
    return viewing.fits;
}
