/* Whether a killed run still made progress. Any kill finds ranks in MPI calls that wait for each
 * other, so only time tells: a rank stands still if it stays much longer than it ever did there. */
#include "analysis/hang/standstill_steps.h"
#include "analysis/hang/standstill_words.h"
#include "otf2/archive/cut_notes.h"
#include "otf2/write/brackets.h"

/* A stay is usual up to this many times the longest before it. One that is shorter than both a
 * second and this part of the run is usual in any case: the scheduler causes such stays. */
enum { USUAL_FACTOR = 2, NEGLIGIBLE_PART = 5 };

/* A lane advances by calls and by exchanges: the end of a receive, a request or a collective.
 * Samples and polls go on in a hang, and so do the calls of a loop that polls. */
struct pace {
    bool is_known; /* It has advanced within the leaves that are looked at. */
    ticks last_advance;
    ticks last_exchange; /* 0 without one in those leaves. */
    bool is_familiar;    /* It has advanced from the place of its last advance before, */
    ticks longest_stay;  /* and took at most this long to do so. */
    bool is_usual;       /* Its stay at the kill is no longer than usual. */
};

enum move { MOVES_NOT, MOVES_BY_POLL, MOVES_BY_CALL, MOVES_BY_EXCHANGE };

struct advance {
    enum move move;
    ticks time;
    uint64_t place; /* The call, and whether the lane enters it, leaves it or is in it. */
};

struct judging {
    struct standstill *standstill;
    bool has_kill_time;
    ticks negligible;
    struct pace *by_stand;
};

static bool is_exchange(enum event_kind kind) {
    return kind == EVENT_RECEIVE || kind == EVENT_RECEIVE_COMPLETE || kind == EVENT_SEND_COMPLETE ||
           kind == EVENT_PROBED_RECEIVE || kind == EVENT_PROBED_COMPLETE ||
           kind == EVENT_COLLECTIVE_END || kind == EVENT_COLLECTIVE_COMPLETE;
}

static struct advance advance_at(const struct index *index, const struct decoded_leaf *decoded,
                                 size_t step) {
    const struct event *event = &decoded->batch.events[step];
    bool leaves = event->kind == EVENT_LEAVE || event->kind == EVENT_CONTEXT_LEAVE;
    uint32_t path = leaves ? decoded_leaf_path_before(decoded, step) : decoded->steps[step].path;
    uint32_t region = paths_get(index->paths, path)->region;
    /* The callers in a calling context depend on the latest sample. */
    bool has_context = event->kind == EVENT_CONTEXT_ENTER || event->kind == EVENT_CONTEXT_LEAVE;
    struct advance advance = {MOVES_NOT, event->time,
                              map_pair(has_context ? region : path, event->kind)};
    if (is_exchange(event->kind))
        advance.move = MOVES_BY_EXCHANGE;
    else if (event_moves_stack(event->kind) && !event_is_sample(&decoded->batch, event))
        advance.move = region != NONE && index->definitions->regions.items[region].mpi.blocking ==
                                             BLOCKS_POLLING
                           ? MOVES_BY_POLL
                           : MOVES_BY_CALL;
    return advance;
}

/* The last advance. In a loop that polls in vain, that is the last exchange. */
static struct advance find_last(struct query *query, uint32_t lane, struct pace *pace) {
    const struct tree *tree = index_tree(query->index, lane);
    struct advance last[MOVES_BY_EXCHANGE + 1] = {0};
    size_t poll_moves = 0;
    for (size_t leaf = first_leaf_looked_at(tree); leaf < tree_leaf_count(tree); leaf++) {
        const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
        for (size_t step = 0; step < SMALLER(decoded->count, decoded->batch.count); step++) {
            struct advance advance = advance_at(query->index, decoded, step);
            last[advance.move] = advance;
            poll_moves += advance.move == MOVES_BY_POLL;
            if (advance.move == MOVES_BY_EXCHANGE) {
                last[MOVES_BY_CALL] = (struct advance){MOVES_BY_CALL, advance.time, advance.place};
                poll_moves = 0;
            }
        }
    }
    pace->last_exchange = last[MOVES_BY_EXCHANGE].time;
    /* A poll that succeeds is left after its exchange. */
    return last[poll_moves > 1 ? MOVES_BY_EXCHANGE : MOVES_BY_CALL];
}

static void note_stay(struct pace *pace, struct advance last, struct advance from, ticks until) {
    if (from.move == MOVES_NOT || from.place != last.place)
        return;
    pace->is_familiar = true;
    pace->longest_stay = LARGER(pace->longest_stay, until - from.time);
}

/* Stays shorter than `least_stay` are seen only near the lane's end. */
static struct pace pace_read(struct query *query, uint32_t lane, ticks least_stay) {
    const struct tree *tree = index_tree(query->index, lane);
    struct pace pace = {0};
    struct advance last = find_last(query, lane, &pace);
    pace.is_known = last.move != MOVES_NOT;
    pace.last_advance = last.time;
    struct advance from = {0};
    for (size_t leaf = 0; pace.is_known && leaf < tree_leaf_count(tree); leaf++) {
        const struct leaf *start = &tree->leaves.items[leaf];
        if (cancelled(query->cancel) ||
            (leaf < first_leaf_looked_at(tree) && start[1].start - start->start < least_stay)) {
            note_stay(&pace, last, from, start->start);
            from.move = MOVES_NOT;
            continue;
        }
        const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
        for (size_t step = 0; step < SMALLER(decoded->count, decoded->batch.count); step++) {
            struct advance advance = advance_at(query->index, decoded, step);
            if (advance.move < last.move)
                continue;
            note_stay(&pace, last, from, advance.time);
            from = advance;
        }
    }
    return pace;
}

static struct pace judge_lane(const struct judging *judging, struct query *query, uint32_t lane) {
    struct pace pace = pace_read(query, lane, judging->negligible / USUAL_FACTOR);
    ticks kill = judging->standstill->first_kill;
    ticks stay = kill - SMALLER(pace.last_advance, kill);
    /* Without the kill's time every stay looks short, and after a few events any would do. */
    bool has_past = pace.is_familiar ||
                    (judging->has_kill_time && tree_leaf_count(index_tree(query->index, lane)) > 1);
    pace.is_usual = pace.is_known && has_past &&
                    (stay <= judging->negligible || stay / USUAL_FACTOR <= pace.longest_stay);
    return pace;
}

static void judge_stand(void *context, size_t place, struct query *query) {
    const struct judging *judging = context;
    struct stand *stand = &judging->standstill->stands.items[place];
    struct pace *own = &judging->by_stand[place];
    if (stand->state > STAND_BUSY)
        return;
    *own = judge_lane(judging, query, stand->lane);
    stand->is_familiar = own->is_familiar;
    /* The last poll, or the record of the kill, is recent however long the thread has stood. */
    if (stand->state == STAND_BUSY && own->is_known)
        stand->since = SMALLER(stand->since, own->last_advance);
    /* A thread outside MPI may only be waiting for its workers or its GPU. */
    rank_each_lane(lane, &query->index->definitions->ranks.items[stand->rank])
        if (lane != stand->lane && !own->is_usual && stand->call.depth == 0)
            own->is_usual = judge_lane(judging, query, lane).is_usual;
}

/* Returns false if a rank ended by a fault of its own. */
static bool find_first_kill(struct judging *judging) {
    struct standstill *standstill = judging->standstill;
    array_each(stand, &standstill->stands) {
        if (!stand->ending || (ended_silently(stand) && !stand->has_kill_time))
            continue;
        if (!ended_from_outside(stand))
            return false;
        ticks time = tree_range(index_tree(standstill->trace->index, stand->lane)).end;
        standstill->first_kill = SMALLER(standstill->first_kill, time);
        judging->has_kill_time = true;
    }
    return true;
}

/* A rank may wait for long, as a master does for its workers' result, while the others go on
 * exchanging messages. One in MPI_Finalize has done its part. */
static bool goes_on(const struct judging *judging) {
    const struct standstill *standstill = judging->standstill;
    bool some_go_on = false;
    ticks last_exchange = 0;
    ticks needed_exchange = 0;
    for (size_t place = 0; place < standstill->stands.count; place++) {
        const struct stand *stand = &standstill->stands.items[place];
        const struct pace *own = &judging->by_stand[place];
        if (stand->state > STAND_BUSY || stand->kind.blocking == BLOCKS_IN_FINALIZE)
            continue;
        some_go_on |= own->is_usual;
        ticks since =
            SMALLER(own->is_known ? own->last_advance : stand->since, standstill->first_kill);
        if (own->is_usual)
            last_exchange = LARGER(last_exchange, own->last_exchange);
        else
            needed_exchange = LARGER(needed_exchange, since + (standstill->first_kill - since) / 2 +
                                                          judging->negligible / USUAL_FACTOR + 1);
    }
    return some_go_on && last_exchange >= needed_exchange;
}

/* MPI may buffer a send, or let a member leave a collective early. */
static bool must_block(const struct stand *stand) {
    enum blocking blocking = stand->kind.blocking;
    return !stand_is_vague(stand) &&
           (blocking == BLOCKS_RECEIVING || blocking >= BLOCKS_ON_ALL_MEMBERS);
}

/* A deadlock stands, whatever other ranks do, if its own ranks' stays or calls bear it out. */
static bool deadlock_stands(const struct judging *judging) {
    const struct standstill *standstill = judging->standstill;
    bool is_proven = standstill->deadlock == DEADLOCK_PROVEN;
    bool all_must_block = is_proven;
    bool some_are_usual = false;
    bool all_are_usual = true;
    array_each(place, &standstill->cycle) {
        all_must_block &= must_block(&standstill->stands.items[*place]);
        some_are_usual |= judging->by_stand[*place].is_usual;
        all_are_usual &= judging->by_stand[*place].is_usual;
    }
    if (is_proven)
        return all_must_block || !all_are_usual || !judging->has_kill_time;
    if (standstill->deadlock == DEADLOCK_POSSIBLE && !judging->has_kill_time)
        array_each(stand, &standstill->stands)
            if (stand->has_strange_message)
                return true;
    return standstill->cycle.count > 0 && !some_are_usual;
}

/* As when memory runs out: one rank gets SIGKILL, and the launcher then signals the others. */
static bool lost_a_rank(const struct standstill *standstill) {
    const struct stand *first = first_to_end(standstill);
    array_each(stand, &standstill->stands)
        if (stand->ending && !ended_silently(stand) && ended_silently(first) &&
            first->has_kill_time)
            return true;
    return false;
}

static void give_verdict(const struct judging *judging) {
    struct standstill *standstill = judging->standstill;
    if (goes_on(judging) && !deadlock_stands(judging))
        standstill->progress = !judging->has_kill_time   ? PROGRESS_UNKNOWN
                               : lost_a_rank(standstill) ? LOST_A_RANK
                                                         : MADE_PROGRESS;
    const struct stand *lost = killed_before_the_others(standstill);
    bool explains_waits = lost && lost->may_go_on && standstill->deadlock == DEADLOCK_POSSIBLE;
    if (standstill->progress != STOOD_STILL || explains_waits)
        standstill->deadlock = DEADLOCK_NONE;
}

char *standstill_note(const struct standstill *standstill) {
    return string_format("%d %d", (int)standstill->progress, (int)standstill->deadlock);
}

/* Returns false unless the trace is a cut with such a note. */
static bool inherit_verdict(struct standstill *standstill) {
    enum { PROGRESS, DEADLOCK, NUMBERS };
    uint64_t numbers[NUMBERS];
    cut_note_list notes = cut_notes_named(standstill->trace->archive, KILL_NOTE);
    bool has_verdict = notes.count > 0 && cut_note_numbers(notes.items[0].text, numbers, NUMBERS) &&
                       numbers[PROGRESS] <= LOST_A_RANK;
    array_free(&notes);
    if (has_verdict) {
        standstill->progress = (enum run_progress)numbers[PROGRESS];
        standstill->deadlock = (enum deadlock)SMALLER(standstill->deadlock, numbers[DEADLOCK]);
    }
    return has_verdict;
}

void standstill_judge_progress(struct standstill *standstill, const cancel_token *cancel) {
    const struct trace *trace = standstill->trace;
    struct judging judging = {.standstill = standstill};
    if (!find_first_kill(&judging))
        return;
    judging.negligible =
        SMALLER((standstill->first_kill - trace_range(trace).begin) / NEGLIGIBLE_PART,
                trace->definitions->ticks_per_second);
    judging.by_stand = memory_new(standstill->stands.count, sizeof *judging.by_stand);
    queries_run(index_unfiltered(trace->index), trace->threads, standstill->stands.count,
                judge_stand, &judging, cancel);
    if (!inherit_verdict(standstill))
        give_verdict(&judging);
    if (standstill->deadlock == DEADLOCK_NONE)
        standstill->cycle.count = 0;
    free(judging.by_stand);
}
