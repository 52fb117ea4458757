#include "index/tree/sampled_time.h"

#include "base/keyed.h"
#include "index/tree/index.h"
#include "otf2/archive/cut_notes.h"
#include "otf2/events/fields.h"
#include "otf2/write/brackets.h"

enum {
    NEARBY_SAMPLES = 16,
    SILENT_PERIODS = 2,   /* So long after a sample, its thread was blocked or had no core. */
    BRIEF_PER_PERIOD = 16 /* Gaps briefer than this part are likely to stay in their caller. */
};

/* The time from one record of a calling context to the next. */
struct piece {
    struct held_stack held;
    ticks length;
    uint32_t own;       /* The context that its record leaves on the stack. */
    uint32_t neighbour; /* The latest sample in any gap of the same caller, or NONE. */
    bool starts_at_sample;
};

typedef ARRAY(struct piece) piece_array;

/* A record that begins or ends a gap. */
struct gap_end {
    uint64_t site;    /* Equal for the same call, made at the same place. */
    uint32_t context; /* The stack on the gap's side of the record. */
};

struct sharing {
    const struct index *index;
    const struct context *contexts;
    ticks period;
    bool is_cut; /* Its records have the stacks that held in its source. */
    ticks time;  /* Of the last piece's start. */
    bool has_start;
    bool starts_at_leave;
    struct gap_end start;
    piece_array gap;
    KEYED(piece_array) alike;    /* The pieces of all gaps between the same two sites. */
    struct map latest_by_caller; /* The last sample in a gap whose ends have this path in common. */
    held_stacks result;
    ticks unknown_time;
    struct anomaly unknown;
};

static uint32_t path_of(const struct sharing *sharing, uint32_t context) {
    return context == NONE ? PATH_ROOT : sharing->index->context_paths[context];
}

static const struct region *region_of(const struct sharing *sharing, uint32_t context) {
    uint32_t region = context == NONE ? REGION_UNDEFINED : sharing->contexts[context].region;
    return &sharing->index->definitions->regions.items[region];
}

/* The outermost frame stays in any case. */
static uint32_t common_caller(const struct sharing *sharing, uint32_t context, uint32_t other) {
    const struct paths *paths = sharing->index->paths;
    uint32_t depth = paths_common_depth(paths, path_of(sharing, context), path_of(sharing, other));
    while (paths_get(paths, path_of(sharing, context))->depth > LARGER(depth, 1))
        context = sharing->contexts[context].parent;
    return context;
}

/* Takes pieces whose stacks are decided. */
static void settle(struct sharing *sharing, piece_array *pieces) {
    array_each(piece, pieces) {
        if (piece->held.context != piece->own || piece->held.is_sample != piece->starts_at_sample)
            array_push(&sharing->result, piece->held);
        if (region_of(sharing, piece->held.context)->is_unknown)
            sharing->unknown_time += piece->length;
    }
    pieces->count = 0;
}

/* Until samples say more, a gap lies in the caller that its two ends have in common. */
static void end_gap(struct sharing *sharing, struct gap_end end) {
    piece_array *gap = &sharing->gap;
    if (!sharing->has_start || region_of(sharing, sharing->start.context)->group == GROUP_MPI) {
        settle(sharing, gap);
        return;
    }
    struct piece *first = gap->items;
    if (sharing->starts_at_leave)
        first->held.context = common_caller(sharing, sharing->start.context, end.context);
    uint32_t caller = path_of(sharing, first->held.context);
    if (gap->count > 1)
        map_put(&sharing->latest_by_caller, caller, array_last(gap)->own);
    first->neighbour = map_index(&sharing->latest_by_caller, caller);
    uint64_t key = hash_bytes(&end.site, sizeof end.site, sharing->start.site);
    piece_array *alike = keyed_at(&sharing->alike, key, (piece_array){0});
    array_each(piece, gap)
        array_push(alike, *piece);
    gap->count = 0;
}

static uint64_t site_of(const struct sharing *sharing, uint32_t context, bool leaves) {
    uint32_t parent = sharing->contexts[context].parent;
    const uint32_t site[] = {path_of(sharing, context), leaves,
                             parent == NONE ? NONE : sharing->contexts[parent].source};
    return hash_bytes(site, sizeof site, 0);
}

static void follow_context(struct sharing *sharing, const struct batch *batch,
                           const struct event *event, uint32_t context) {
    bool leaves = event->kind == EVENT_CONTEXT_LEAVE;
    bool is_sample = event_is_sample(batch, event);
    uint32_t parent = sharing->contexts[context].parent;
    uint32_t own = leaves ? parent : context;
    if (!is_sample) {
        uint64_t site = site_of(sharing, context, leaves);
        end_gap(sharing, (struct gap_end){site, leaves ? context : parent});
        sharing->start = (struct gap_end){site, own};
        sharing->has_start = !sharing->is_cut;
        sharing->starts_at_leave = leaves;
    } else if (region_of(sharing, context)->is_unknown && sharing->unknown.count++ == 0) {
        sharing->unknown.first = event->time;
    }
    array_push(
        &sharing->gap,
        (struct piece){{event_offset(batch, event), own, is_sample}, 0, own, NONE, is_sample});
    sharing->time = event->time;
}

/* A sample at the instant of a fork is none: it tells the team which stack it continues. */
static bool ends_at_fork(struct sharing *sharing, const struct event *event) {
    if (event->kind != EVENT_TEAM || event->time != sharing->time || sharing->gap.count == 0 ||
        !array_last(&sharing->gap)->starts_at_sample)
        return false;
    uint32_t context = sharing->gap.items[--sharing->gap.count].own;
    end_gap(sharing, (struct gap_end){context, context});
    return true;
}

/* A gap with any other move at an end, such as a task switch, keeps its records' stacks. */
static void follow_event(struct sharing *sharing, const struct batch *batch,
                         const struct event *event) {
    if (!event_moves_stack(event->kind) && !ends_at_fork(sharing, event))
        return;
    if (sharing->gap.count > 0)
        array_last(&sharing->gap)->length = event->time - sharing->time;
    struct context_event record;
    if ((event->kind == EVENT_CONTEXT_ENTER || event->kind == EVENT_CONTEXT_LEAVE) &&
        read_context(batch, event, &record) && record.context != NONE &&
        path_of(sharing, record.context) != NONE) {
        follow_context(sharing, batch, event, record.context);
    } else {
        settle(sharing, &sharing->gap);
        sharing->has_start = false;
    }
}

/* A piece cannot be split, so each goes whole to a sampled call path that is owed much time, and
 * the error is carried on. */
struct sample {
    const struct piece *piece;
    size_t account;
    double credit; /* The time that one sample stands for here. */
};

struct accounts {
    ARRAY(struct sample) samples;
    KEYED(double) owed; /* By call path. */
};

/* A blocked thread is not sampled again, so the samples that fell due in a piece count as repeats
 * of the one before. */
static ticks silence_of(const struct sharing *sharing, const piece_array *pieces,
                        const struct piece *piece) {
    if (!piece->starts_at_sample)
        return 0;
    bool ends_at_sample = piece < array_last(pieces) && piece[1].starts_at_sample;
    return piece->length - (ends_at_sample ? SMALLER(piece->length, sharing->period)
                                           : piece->length % sharing->period);
}

/* Each run of samples shares its pieces' time equally. The last run takes the remainder too. */
static void set_credits(const struct sharing *sharing, const piece_array *pieces,
                        struct accounts *accounts) {
    struct sample *samples = accounts->samples.items;
    const struct piece *piece = pieces->items;
    for (size_t first = 0, end, count = accounts->samples.count; first < count; first = end) {
        end = count - first < 2 * NEARBY_SAMPLES ? count : first + NEARBY_SAMPLES;
        double time = 0;
        for (; piece < (end < count ? samples[end].piece : pieces->items + pieces->count); piece++)
            time += (double)(piece->length - silence_of(sharing, pieces, piece));
        for (size_t i = first; i < end; i++)
            samples[i].credit = time / (double)(end - first);
    }
}

/* `next` is the first sample after the piece. A sample at one of the piece's ends supports it best,
 * so those have a head start. */
static const struct sample *choose_sample(const struct accounts *accounts,
                                          const struct piece *piece, size_t next) {
    const struct sample *best = NULL;
    double most = 0;
    for (size_t i = next - SMALLER(next, NEARBY_SAMPLES); i <= next && i < accounts->samples.count;
         i++) {
        const struct sample *sample = &accounts->samples.items[i];
        double head_start = sample->piece == piece ? 1.5 : sample->piece == piece + 1 ? 1 : 0;
        double claim = accounts->owed.items[sample->account] + head_start * sample->credit;
        if (!best || claim >= most) {
            best = sample;
            most = claim;
        }
    }
    return best;
}

static void assign_pieces(const struct sharing *sharing, piece_array *pieces,
                          struct accounts *accounts) {
    const struct sample *samples = accounts->samples.items;
    double *owed = accounts->owed.items;
    size_t next = 0;
    owed[samples[0].account] = samples[0].credit;
    array_each(piece, pieces) {
        if (piece->starts_at_sample) {
            owed[samples[next].account] += (double)silence_of(sharing, pieces, piece);
            if (++next < accounts->samples.count)
                owed[samples[next].account] += samples[next].credit;
        }
        bool is_silent =
            piece->starts_at_sample && piece->length / SILENT_PERIODS > sharing->period;
        const struct sample *chosen =
            is_silent ? &samples[next - 1] : choose_sample(accounts, piece, next);
        owed[chosen->account] -= (double)piece->length;
        piece->held = (struct held_stack){piece->held.offset, chosen->piece->own, true};
    }
}

/* Code that is run too seldom to get a sample is taken to be like that around it. */
static void borrow_samples(const struct sharing *sharing, piece_array *pieces) {
    ticks time = 0;
    array_each(piece, pieces)
        time += piece->length;
    if (time / pieces->count < sharing->period / BRIEF_PER_PERIOD)
        return;
    array_each(piece, pieces)
        if (piece->neighbour != NONE)
            piece->held = (struct held_stack){piece->held.offset, piece->neighbour, true};
}

static void share_among_samples(const struct sharing *sharing, piece_array *pieces) {
    struct accounts accounts = {0};
    array_each(piece, pieces) {
        if (!piece->starts_at_sample)
            continue;
        const double *owed = keyed_at(&accounts.owed, path_of(sharing, piece->own), 0);
        array_push(&accounts.samples,
                   (struct sample){piece, (size_t)(owed - accounts.owed.items), 0});
    }
    if (accounts.samples.count > 0) {
        set_credits(sharing, pieces, &accounts);
        assign_pieces(sharing, pieces, &accounts);
    } else {
        borrow_samples(sharing, pieces);
    }
    array_free(&accounts.samples);
    keyed_free(&accounts.owed);
}

static int compare_offsets(const void *left, const void *right) {
    return COMPARE(((const struct held_stack *)left)->offset,
                   ((const struct held_stack *)right)->offset);
}

held_stacks share_sampled_time(const struct index *index, uint32_t lane, anomaly_list *anomalies,
                               const cancel_token *cancel) {
    struct sharing sharing = {.index = index,
                              .contexts = index->definitions->contexts.items,
                              .period = index->definitions->sample_period,
                              .unknown = {.kind = ANOMALY_UNKNOWN_CODE, .lane = lane}};
    struct cursor cursor;
    if (sharing.period == 0 || !sharing.contexts || cursor_open(&cursor, index->archive, lane) != 0)
        return (held_stacks){0};
    sharing.is_cut = has_cut_note(index->archive, MENDED_NOTE);
    ticks begin = NO_TIME;
    for (struct batch batch; !cancelled(cancel) && cursor_read(&cursor, &batch);) {
        begin = SMALLER(begin, batch.events[0].time);
        for (size_t i = 0; i < batch.count; i++)
            follow_event(&sharing, &batch, &batch.events[i]);
    }
    settle(&sharing, &sharing.gap);
    array_each(alike, &sharing.alike) {
        share_among_samples(&sharing, alike);
        settle(&sharing, alike);
        array_free(alike);
    }
    if (sharing.unknown.count > 0 && sharing.unknown_time > (cursor.time - begin) / 10)
        anomaly_add(anomalies, sharing.unknown);
    cursor_close(&cursor);
    array_free(&sharing.gap);
    keyed_free(&sharing.alike);
    map_free(&sharing.latest_by_caller);
    array_sort(&sharing.result, compare_offsets);
    return sharing.result;
}

const struct held_stack *stack_held_after(const held_stacks *held, const struct batch *batch,
                                          const struct event *event) {
    struct held_stack wanted = {.offset = event_offset(batch, event)};
    return held->count > 0
               ? bsearch(&wanted, held->items, held->count, sizeof wanted, compare_offsets)
               : NULL;
}
