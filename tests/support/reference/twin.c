#include "tests/support/reference/twin.h"

#include "tests/support/check.h"
#include "tests/support/writers/scribe.h"

#include <stdio.h>

enum { START = 1000, DEEPEST = 60, CONTEXTS = 400, LONGEST_PHASE = 12000 };

/* A lane's habits change from phase to phase, so that its nodes differ. */
struct phase {
    size_t events_left;
    uint32_t first_region;
    uint32_t regions;
    uint32_t deepest;
    unsigned tie_percent;
    unsigned fault_percent;
    uint64_t longest_gap;
};

struct author {
    struct dice *dice;
    struct scribe *scribe;
    struct context contexts[CONTEXTS];
    enum twin_style style;
    struct twin_lane *lane;
    OTF2_EvtWriter *writer;
    struct phase phase;
    ticks time;
    uint32_t top;
};

static uint32_t depth_now(const struct author *author) {
    return author->lane->frames.items[author->top].depth;
}

const struct twin_call *twin_call_in(const struct twin_lane *lane, uint32_t frame, uint32_t depth) {
    const struct twin_frame *frames = lane->frames.items;
    if (frame == 0 || frames[frame].depth < depth)
        return NULL;
    while (depth != INNERMOST && frames[frame].depth > depth)
        frame = frames[frame].parent;
    return &lane->calls.items[frames[frame].call];
}

static uint32_t region_at(const struct author *author, uint32_t depth) {
    const struct twin_call *call = twin_call_in(author->lane, author->top, depth);
    return call ? call->region : NONE;
}

static void push_frame(struct author *author, uint32_t call) {
    struct twin_frame frame = {call, author->top, depth_now(author) + 1, NONE};
    author->top = (uint32_t)author->lane->frames.count;
    array_push(&author->lane->frames, frame);
}

static uint32_t pop_frame(struct author *author) {
    const struct twin_frame *frame = &author->lane->frames.items[author->top];
    author->top = frame->parent;
    return frame->call;
}

static void begin_call(struct author *author, uint32_t region) {
    struct twin_lane *lane = author->lane;
    push_frame(author, (uint32_t)lane->calls.count);
    array_push(&lane->calls,
               (struct twin_call){region, author->top, {author->time, 0}, lane->steps.count, 0});
}

static void end_calls_inside(struct author *author, uint32_t depth) {
    while (depth_now(author) > depth) {
        struct twin_call *call = &author->lane->calls.items[pop_frame(author)];
        call->span.end = author->time;
        call->leave = author->lane->steps.count;
    }
}

static void end_call_alone(struct author *author, uint32_t depth) {
    uint32_t inner[DEEPEST];
    size_t count = 0;
    while (depth_now(author) > depth)
        inner[count++] = pop_frame(author);
    end_calls_inside(author, depth - 1);
    while (count > 0)
        push_frame(author, inner[--count]);
}

static uint32_t pick_region(struct author *author) {
    uint32_t region = author->phase.first_region + dice_below(author->dice, author->phase.regions);
    return BUILT_IN_REGIONS + region % (TWIN_REGIONS - BUILT_IN_REGIONS);
}

static void write_enter(struct author *author) {
    uint32_t region = pick_region(author);
    if (author->style == TWIN_GPU && dice_percent(author->dice, 20)) {
        region = REGION_COPY_TO_DEVICE + dice_below(author->dice, 3);
        scribe_copy_begin(author->scribe, TWIN_GPU, author->time, region, 64);
    } else {
        OTF2_EvtWriter_Enter(author->writer, NULL, author->time, region - BUILT_IN_REGIONS);
    }
    begin_call(author, region);
}

static void write_copy_end(struct author *author) {
    uint32_t oldest = 1;
    while (!region_is_copy(region_at(author, oldest)))
        oldest++;
    scribe_copy_end(author->scribe, TWIN_GPU, author->time);
    end_call_alone(author, oldest);
}

static void write_leave(struct author *author, uint32_t region) {
    if (region_is_copy(region)) {
        write_copy_end(author);
        return;
    }
    OTF2_EvtWriter_Leave(author->writer, NULL, author->time, region - BUILT_IN_REGIONS);
    uint32_t depth = depth_now(author);
    while (depth > 0 && region_at(author, depth) != region)
        depth--;
    if (depth == 0) {
        author->lane->stray_leaves++;
    } else if (author->style == TWIN_GPU) {
        end_call_alone(author, depth);
    } else {
        author->lane->missing_leaves += depth_now(author) - depth;
        end_calls_inside(author, depth - 1);
    }
}

static void write_call_event(struct author *author) {
    uint32_t depth = depth_now(author);
    if (dice_percent(author->dice, author->phase.fault_percent))
        write_leave(author, pick_region(author));
    else if (depth == 0 || (depth < author->phase.deepest && dice_percent(author->dice, 55)))
        write_enter(author);
    else if (author->style == TWIN_GPU)
        write_leave(author, region_at(author, 1 + dice_below(author->dice, depth)));
    else
        write_leave(author, region_at(author, depth));
}

static void write_context_event(struct author *author) {
    uint32_t context =
        (author->phase.first_region + dice_below(author->dice, author->phase.regions)) % CONTEXTS;
    uint32_t distance = dice_below(author->dice, 4);
    uint32_t kind = dice_below(author->dice, 4);
    if (kind == 0) {
        OTF2_EvtWriter_CallingContextLeave(author->writer, NULL, author->time, context);
        context = author->contexts[context].parent;
        distance = 1;
        author->lane->open_contexts -= author->lane->open_contexts > 0;
    } else if (kind == 1) {
        author->lane->open_contexts++;
        OTF2_EvtWriter_CallingContextEnter(author->writer, NULL, author->time, context, distance);
    } else {
        OTF2_EvtWriter_CallingContextSample(author->writer, NULL, author->time, context, distance,
                                            0);
    }
    uint32_t inward[CONTEXTS];
    uint32_t count = 0;
    for (; context != NONE; context = author->contexts[context].parent)
        inward[count++] = author->contexts[context].region;
    uint32_t kept = 0;
    while (count > 0 && count >= distance && region_at(author, kept + 1) == inward[count - 1]) {
        kept++;
        count--;
    }
    end_calls_inside(author, kept);
    while (count > 0)
        begin_call(author, inward[--count]);
}

static void start_phase(struct author *author) {
    static const unsigned tie_percents[] = {0, 0, 30, 30, 70, 100};
    struct dice *dice = author->dice;
    struct phase *phase = &author->phase;
    phase->events_left = dice_scale(dice, LONGEST_PHASE);
    phase->first_region = dice_below(dice, CONTEXTS);
    phase->regions = (uint32_t)dice_scale(dice, author->style == TWIN_FLAT ? 4 : TWIN_REGIONS);
    phase->deepest = (uint32_t)dice_scale(dice, author->style == TWIN_DEEP ? DEEPEST : 3);
    phase->tie_percent = tie_percents[dice_below(dice, COUNT_OF(tie_percents))];
    phase->fault_percent = dice_percent(dice, 30) ? 3 : 0;
    phase->longest_gap = dice_scale(dice, 2000);
    phase->deepest = SMALLER(phase->deepest + 1, DEEPEST);
}

static void end_step(struct author *author) {
    struct twin_lane *lane = author->lane;
    if (lane->steps.count > 0)
        array_last(&lane->steps)->stretch.end = author->time;
    array_push(&lane->steps, (struct twin_step){{author->time, author->time}, author->top, 0});
}

static void write_lane(struct author *author, size_t events) {
    array_push(&author->lane->frames, (struct twin_frame){NONE, 0, 0, PATH_ROOT});
    author->writer = scribe_events(author->scribe, author->style);
    author->phase.events_left = 0;
    author->time = START + dice_below(author->dice, 50);
    author->top = 0;
    for (size_t i = 0; i < events; i++, author->phase.events_left--) {
        if (author->phase.events_left == 0)
            start_phase(author);
        if (!dice_percent(author->dice, author->phase.tie_percent))
            author->time += dice_scale(author->dice, author->phase.longest_gap);
        if (dice_percent(author->dice, 10))
            OTF2_EvtWriter_MpiRequestTest(author->writer, NULL, author->time, i);
        else if (author->style == TWIN_SAMPLED)
            write_context_event(author);
        else
            write_call_event(author);
        end_step(author);
    }
    end_calls_inside(author, 0);
    end_step(author);
}

static void write_definitions(struct author *author) {
    char names[TWIN_REGIONS][16];
    for (uint32_t region = BUILT_IN_REGIONS; region < TWIN_REGIONS; region++) {
        snprintf(names[region], sizeof names[region], "f%u", region);
        scribe_region(author->scribe, names[region]);
    }
    for (uint32_t i = 0; i < CONTEXTS; i++) {
        uint32_t back = (uint32_t)dice_scale(author->dice, 40);
        uint32_t region = BUILT_IN_REGIONS + dice_below(author->dice, 20);
        author->contexts[i] = (struct context){region, back > i ? NONE : i - back};
        scribe_context(author->scribe, names[region], author->contexts[i].parent);
    }
}

/* Learns the index's names for the stacks and the steps. */
static void link_to_index(struct twin *twin, uint32_t index) {
    struct twin_lane *lane = &twin->lanes[index];
    struct twin_frame *frames = lane->frames.items;
    for (size_t i = 1; i < lane->frames.count; i++)
        frames[i].path = paths_child(twin->trace->index->paths, frames[frames[i].parent].path,
                                     lane->calls.items[frames[i].call].region);
    size_t step = 0;
    for (size_t leaf = 0; leaf < tree_leaf_count(index_tree(twin->trace->index, index)); leaf++) {
        size_t count = query_replay(twin->query, index, leaf)->count;
        check(step + count <= lane->steps.count);
        for (size_t i = 0; i < count; i++)
            lane->steps.items[step++].position = position_of(leaf, i);
    }
    check_equal(step, lane->steps.count);
}

static void twin_create(struct twin *twin, size_t events) {
    struct author author = {.dice = &twin->dice, .scribe = scribe_new(TWIN_GPU)};
    scribe_stream(author.scribe, TWIN_GPU - 1);
    write_definitions(&author);
    for (uint32_t lane = 0; lane < TWIN_LANES; lane++) {
        author.style = lane;
        author.lane = &twin->lanes[lane];
        write_lane(&author, events);
    }
    twin->trace = scribe_load(author.scribe);
    twin->query = query_open(twin->trace->index, NULL);
    for (uint32_t lane = 0; lane < TWIN_LANES; lane++)
        link_to_index(twin, lane);
}

/* 256 and 4096 events fill a leaf and a node exactly. */
static const size_t event_counts[] = {1, 20, 256, 257, 1500, 4096, 4097, 9000, 20000, 70000};
static struct twin twins[COUNT_OF(event_counts)];

void for_each_twin(void (*test)(struct twin *twin)) {
    const char *chosen = getenv("TVIEW_TEST_SEED");
    uint64_t first_seed = chosen ? strtoull(chosen, NULL, 10) : 0;
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        check_context("TVIEW_TEST_SEED=%llu, %zu events", (unsigned long long)first_seed,
                      event_counts[i]);
        struct dice dice = {first_seed * COUNT_OF(twins) + i};
        twins[i].dice = dice;
        if (!twins[i].trace)
            twin_create(&twins[i], event_counts[i]);
        twins[i].dice = dice;
        test(&twins[i]);
        check(!atomic_load(&twins[i].trace->index->stale));
    }
}

int twins_free(void **state) {
    (void)state;
    for (struct twin *twin = twins; twin < twins + COUNT_OF(twins) && twin->trace; twin++) {
        query_close(twin->query);
        trace_close(twin->trace);
        for (size_t lane = 0; lane < TWIN_LANES; lane++) {
            array_free(&twin->lanes[lane].calls);
            array_free(&twin->lanes[lane].frames);
            array_free(&twin->lanes[lane].steps);
        }
    }
    return 0;
}

ticks twin_pick_time(struct twin *twin, uint32_t lane) {
    struct dice *dice = &twin->dice;
    const struct tree *tree = index_tree(twin->trace->index, lane);
    const struct twin_lane *record = &twin->lanes[lane];
    size_t leaf = dice_below(dice, tree->leaves.count);
    ticks beside = dice_percent(dice, 50) ? 0 : (ticks)dice_below(dice, 3) - 1;
    switch (dice_below(dice, 5)) {
    case 0:
        return dice_below(dice, tree_range(tree).end + START);
    case 1:
        return tree->leaves.items[leaf].start + beside;
    case 2:
        return tree->leaves.items[leaf - leaf % FAN_OUT].start + beside;
    default:
        return record->steps.items[dice_below(dice, record->steps.count)].stretch.begin + beside;
    }
}

struct range twin_pick_window(struct twin *twin, uint32_t lane) {
    ticks one = twin_pick_time(twin, lane);
    ticks other = dice_percent(&twin->dice, 60) ? twin_pick_time(twin, lane)
                                                : one + dice_scale(&twin->dice, 100000);
    return (struct range){SMALLER(one, other), LARGER(one, other) + (one == other)};
}

struct region_set twin_pick_regions(struct twin *twin) {
    struct region_set set = {.holds = twin->holds};
    for (uint32_t region = 0; region < TWIN_REGIONS; region++)
        twin->holds[region] = false;
    uint32_t limit = dice_percent(&twin->dice, 30) ? 24 : TWIN_REGIONS;
    for (uint64_t count = dice_scale(&twin->dice, 100); count > 0; count--) {
        uint32_t region = dice_below(&twin->dice, limit);
        twin->holds[region] = true;
        set.mask |= region_bit(region);
    }
    return set;
}
