#include "tests/support/reference/brute_force.h"

#include "tests/support/check.h"
#include "tests/support/writers/trace_writer.h"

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
    struct rng *rng;
    struct trace_writer *writer;
    struct context contexts[CONTEXTS];
    enum brute_force_style style;
    struct brute_force_lane *lane;
    OTF2_EvtWriter *events;
    struct phase phase;
    ticks time;
    uint32_t top;
};

static uint32_t depth_now(const struct author *author) {
    return author->lane->frames.items[author->top].depth;
}

const struct brute_force_call *brute_force_call_in(const struct brute_force_lane *lane,
                                                   uint32_t frame, uint32_t depth) {
    const struct brute_force_frame *frames = lane->frames.items;
    if (frame == 0 || frames[frame].depth < depth)
        return NULL;
    while (depth != INNERMOST && frames[frame].depth > depth)
        frame = frames[frame].parent;
    return &lane->calls.items[frames[frame].call];
}

static uint32_t region_at(const struct author *author, uint32_t depth) {
    const struct brute_force_call *call = brute_force_call_in(author->lane, author->top, depth);
    return call ? call->region : NONE;
}

static void push_frame(struct author *author, uint32_t call) {
    struct brute_force_frame frame = {call, author->top, depth_now(author) + 1, NONE};
    author->top = (uint32_t)author->lane->frames.count;
    array_push(&author->lane->frames, frame);
}

static uint32_t pop_frame(struct author *author) {
    const struct brute_force_frame *frame = &author->lane->frames.items[author->top];
    author->top = frame->parent;
    return frame->call;
}

static void begin_call(struct author *author, uint32_t region) {
    struct brute_force_lane *lane = author->lane;
    push_frame(author, (uint32_t)lane->calls.count);
    array_push(&lane->calls, (struct brute_force_call){
                                 region, author->top, {author->time, 0}, lane->steps.count, 0});
}

static void end_calls_inside(struct author *author, uint32_t depth) {
    while (depth_now(author) > depth) {
        struct brute_force_call *call = &author->lane->calls.items[pop_frame(author)];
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
    uint32_t region = author->phase.first_region + rng_below(author->rng, author->phase.regions);
    return BUILT_IN_REGIONS + region % (BRUTE_FORCE_REGIONS - BUILT_IN_REGIONS);
}

static void write_enter(struct author *author) {
    uint32_t region = pick_region(author);
    if (author->style == BRUTE_FORCE_GPU && rng_percent(author->rng, 20)) {
        region = REGION_COPY_TO_DEVICE + rng_below(author->rng, 3);
        trace_writer_copy_begin(author->writer, BRUTE_FORCE_GPU, author->time, region, 64);
    } else {
        OTF2_EvtWriter_Enter(author->events, NULL, author->time, region - BUILT_IN_REGIONS);
    }
    begin_call(author, region);
}

static void write_copy_end(struct author *author) {
    uint32_t oldest = 1;
    while (!region_is_copy(region_at(author, oldest)))
        oldest++;
    trace_writer_copy_end(author->writer, BRUTE_FORCE_GPU, author->time);
    end_call_alone(author, oldest);
}

static void write_leave(struct author *author, uint32_t region) {
    if (region_is_copy(region)) {
        write_copy_end(author);
        return;
    }
    OTF2_EvtWriter_Leave(author->events, NULL, author->time, region - BUILT_IN_REGIONS);
    uint32_t depth = depth_now(author);
    while (depth > 0 && region_at(author, depth) != region)
        depth--;
    if (depth == 0) {
        author->lane->stray_leaves++;
    } else if (author->style == BRUTE_FORCE_GPU) {
        end_call_alone(author, depth);
    } else {
        author->lane->missing_leaves += depth_now(author) - depth;
        end_calls_inside(author, depth - 1);
    }
}

static void write_call_event(struct author *author) {
    uint32_t depth = depth_now(author);
    if (rng_percent(author->rng, author->phase.fault_percent))
        write_leave(author, pick_region(author));
    else if (depth == 0 || (depth < author->phase.deepest && rng_percent(author->rng, 55)))
        write_enter(author);
    else if (author->style == BRUTE_FORCE_GPU)
        write_leave(author, region_at(author, 1 + rng_below(author->rng, depth)));
    else
        write_leave(author, region_at(author, depth));
}

static void write_context_event(struct author *author) {
    uint32_t context =
        (author->phase.first_region + rng_below(author->rng, author->phase.regions)) % CONTEXTS;
    uint32_t distance = rng_below(author->rng, 4);
    uint32_t kind = rng_below(author->rng, 4);
    if (kind == 0) {
        OTF2_EvtWriter_CallingContextLeave(author->events, NULL, author->time, context);
        context = author->contexts[context].parent;
        distance = 1;
        author->lane->open_contexts -= author->lane->open_contexts > 0;
    } else if (kind == 1) {
        author->lane->open_contexts++;
        OTF2_EvtWriter_CallingContextEnter(author->events, NULL, author->time, context, distance);
    } else {
        OTF2_EvtWriter_CallingContextSample(author->events, NULL, author->time, context, distance,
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
    struct rng *rng = author->rng;
    struct phase *phase = &author->phase;
    phase->events_left = rng_scale(rng, LONGEST_PHASE);
    phase->first_region = rng_below(rng, CONTEXTS);
    phase->regions =
        (uint32_t)rng_scale(rng, author->style == BRUTE_FORCE_FLAT ? 4 : BRUTE_FORCE_REGIONS);
    phase->deepest = (uint32_t)rng_scale(rng, author->style == BRUTE_FORCE_DEEP ? DEEPEST : 3);
    phase->tie_percent = tie_percents[rng_below(rng, COUNT_OF(tie_percents))];
    phase->fault_percent = rng_percent(rng, 30) ? 3 : 0;
    phase->longest_gap = rng_scale(rng, 2000);
    phase->deepest = SMALLER(phase->deepest + 1, DEEPEST);
}

static void end_step(struct author *author) {
    struct brute_force_lane *lane = author->lane;
    if (lane->steps.count > 0)
        array_last(&lane->steps)->stretch.end = author->time;
    array_push(&lane->steps,
               (struct brute_force_step){{author->time, author->time}, author->top, 0});
}

static void write_lane(struct author *author, size_t events) {
    array_push(&author->lane->frames, (struct brute_force_frame){NONE, 0, 0, PATH_ROOT});
    author->events = trace_writer_events(author->writer, author->style);
    author->phase.events_left = 0;
    author->time = START + rng_below(author->rng, 50);
    author->top = 0;
    for (size_t i = 0; i < events; i++, author->phase.events_left--) {
        if (author->phase.events_left == 0)
            start_phase(author);
        if (!rng_percent(author->rng, author->phase.tie_percent))
            author->time += rng_scale(author->rng, author->phase.longest_gap);
        if (rng_percent(author->rng, 10))
            OTF2_EvtWriter_MpiRequestTest(author->events, NULL, author->time, i);
        else if (author->style == BRUTE_FORCE_SAMPLED)
            write_context_event(author);
        else
            write_call_event(author);
        end_step(author);
    }
    end_calls_inside(author, 0);
    end_step(author);
}

static void write_definitions(struct author *author) {
    char names[BRUTE_FORCE_REGIONS][16];
    for (uint32_t region = BUILT_IN_REGIONS; region < BRUTE_FORCE_REGIONS; region++) {
        snprintf(names[region], sizeof names[region], "f%u", region);
        trace_writer_region(author->writer, names[region]);
    }
    for (uint32_t i = 0; i < CONTEXTS; i++) {
        uint32_t back = (uint32_t)rng_scale(author->rng, 40);
        uint32_t region = BUILT_IN_REGIONS + rng_below(author->rng, 20);
        author->contexts[i] = (struct context){region, back > i ? NONE : i - back, i, NONE};
        trace_writer_context(author->writer, names[region], author->contexts[i].parent);
    }
}

/* Learns the index's names for the stacks and the steps. */
static void link_to_index(struct brute_force *brute_force, uint32_t index) {
    struct brute_force_lane *lane = &brute_force->lanes[index];
    struct brute_force_frame *frames = lane->frames.items;
    for (size_t i = 1; i < lane->frames.count; i++)
        frames[i].path =
            paths_child(brute_force->trace->index->paths, frames[frames[i].parent].path,
                        lane->calls.items[frames[i].call].region);
    size_t step = 0;
    for (size_t leaf = 0; leaf < tree_leaf_count(index_tree(brute_force->trace->index, index));
         leaf++) {
        size_t count = query_decode(brute_force->query, index, leaf)->count;
        check(step + count <= lane->steps.count);
        for (size_t i = 0; i < count; i++)
            lane->steps.items[step++].position = position_of(leaf, i);
    }
    check_equal(step, lane->steps.count);
}

static void brute_force_create(struct brute_force *brute_force, size_t events) {
    struct author author = {.rng = &brute_force->rng, .writer = trace_writer_new(BRUTE_FORCE_GPU)};
    trace_writer_stream(author.writer, BRUTE_FORCE_GPU - 1);
    write_definitions(&author);
    for (uint32_t lane = 0; lane < BRUTE_FORCE_LANES; lane++) {
        author.style = lane;
        author.lane = &brute_force->lanes[lane];
        write_lane(&author, events);
    }
    brute_force->trace = trace_writer_load(author.writer);
    brute_force->query = query_open(brute_force->trace->index, NULL);
    for (uint32_t lane = 0; lane < BRUTE_FORCE_LANES; lane++)
        link_to_index(brute_force, lane);
}

/* 256 and 4096 events fill a leaf and a node exactly. */
static const size_t event_counts[] = {1, 20, 256, 257, 1500, 4096, 4097, 9000, 20000, 70000};
static struct brute_force brute_forces[COUNT_OF(event_counts)];

void for_each_brute_force(void (*test)(struct brute_force *brute_force)) {
    const char *chosen = getenv("TVIEW_TEST_SEED");
    uint64_t first_seed = chosen ? strtoull(chosen, NULL, 10) : 0;
    for (size_t i = 0; i < COUNT_OF(brute_forces); i++) {
        check_context("TVIEW_TEST_SEED=%llu, %zu events", (unsigned long long)first_seed,
                      event_counts[i]);
        struct rng rng = {first_seed * COUNT_OF(brute_forces) + i};
        brute_forces[i].rng = rng;
        if (!brute_forces[i].trace)
            brute_force_create(&brute_forces[i], event_counts[i]);
        brute_forces[i].rng = rng;
        test(&brute_forces[i]);
        check(!atomic_load(&brute_forces[i].trace->index->stale));
    }
}

int brute_forces_free(void **state) {
    (void)state;
    for (struct brute_force *brute_force = brute_forces;
         brute_force < brute_forces + COUNT_OF(brute_forces) && brute_force->trace; brute_force++) {
        query_close(brute_force->query);
        trace_close(brute_force->trace);
        for (size_t lane = 0; lane < BRUTE_FORCE_LANES; lane++) {
            array_free(&brute_force->lanes[lane].calls);
            array_free(&brute_force->lanes[lane].frames);
            array_free(&brute_force->lanes[lane].steps);
        }
    }
    return 0;
}

ticks brute_force_pick_time(struct brute_force *brute_force, uint32_t lane) {
    struct rng *rng = &brute_force->rng;
    const struct tree *tree = index_tree(brute_force->trace->index, lane);
    const struct brute_force_lane *record = &brute_force->lanes[lane];
    size_t leaf = rng_below(rng, tree->leaves.count);
    ticks beside = rng_percent(rng, 50) ? 0 : (ticks)rng_below(rng, 3) - 1;
    switch (rng_below(rng, 5)) {
    case 0:
        return rng_below(rng, tree_range(tree).end + START);
    case 1:
        return tree->leaves.items[leaf].start + beside;
    case 2:
        return tree->leaves.items[leaf - leaf % FAN_OUT].start + beside;
    default:
        return record->steps.items[rng_below(rng, record->steps.count)].stretch.begin + beside;
    }
}

struct range brute_force_pick_window(struct brute_force *brute_force, uint32_t lane) {
    ticks one = brute_force_pick_time(brute_force, lane);
    ticks other = rng_percent(&brute_force->rng, 60) ? brute_force_pick_time(brute_force, lane)
                                                     : one + rng_scale(&brute_force->rng, 100000);
    return (struct range){SMALLER(one, other), LARGER(one, other) + (one == other)};
}

struct region_set brute_force_pick_regions(struct brute_force *brute_force) {
    struct region_set set = {.holds = brute_force->holds};
    for (uint32_t region = 0; region < BRUTE_FORCE_REGIONS; region++)
        brute_force->holds[region] = false;
    uint32_t limit = rng_percent(&brute_force->rng, 30) ? 24 : BRUTE_FORCE_REGIONS;
    for (uint64_t count = rng_scale(&brute_force->rng, 100); count > 0; count--) {
        uint32_t region = rng_below(&brute_force->rng, limit);
        brute_force->holds[region] = true;
        set.mask |= region_bit(region);
    }
    return set;
}
