/* Whether a killed run still made progress. Any kill finds ranks in MPI calls that wait for each
 * other, so only time tells: a rank stands still if it stays much longer than it ever did there. */
#include "analysis/hang/standstill_pace.h"
#include "analysis/hang/standstill_steps.h"
#include "analysis/hang/standstill_words.h"
#include "otf2/archive/cut_notes.h"

/* A stay is usual up to this many times the longest before it. One that is shorter than both a
 * second and this part of the run is usual in any case: the scheduler causes such stays. */
enum { USUAL_FACTOR = 2, NEGLIGIBLE_PART = 5 };

struct stand_pace {
    struct pace pace;
    bool is_usual;
};

struct judging {
    struct standstill *standstill;
    bool has_kill_time;
    ticks negligible;
    struct stand_pace *by_stand;
};

static bool is_usual(const struct judging *judging, const struct tree *tree, struct pace pace) {
    ticks kill = judging->standstill->first_kill;
    ticks stay = kill - SMALLER(pace.last_advance, kill);
    /* Without the kill's time every stay looks short, and after a few events any would do. */
    bool has_past = pace.is_familiar || (judging->has_kill_time && tree_leaf_count(tree) > 1);
    return pace.is_known && has_past &&
           (stay <= judging->negligible || stay / USUAL_FACTOR <= pace.longest_stay);
}

static struct stand_pace judge_lane(const struct judging *judging, struct query *query,
                                    uint32_t lane) {
    struct pace pace = pace_read(query, lane, judging->negligible / USUAL_FACTOR);
    return (struct stand_pace){pace, is_usual(judging, index_tree(query->index, lane), pace)};
}

static void judge_stand(void *context, size_t place, struct query *query) {
    const struct judging *judging = context;
    struct stand *stand = &judging->standstill->stands.items[place];
    struct stand_pace *own = &judging->by_stand[place];
    if (stand->state > STAND_BUSY)
        return;
    *own = judge_lane(judging, query, stand->lane);
    stand->is_familiar = own->pace.is_familiar;
    /* The last poll, or the record of the kill, is recent however long the thread has stood. */
    if (stand->state == STAND_BUSY && own->pace.is_known)
        stand->since = SMALLER(stand->since, own->pace.last_advance);
    /* A thread outside MPI may only be waiting for its workers or its GPU. */
    const struct rank *process = &query->index->definitions->ranks.items[stand->rank];
    for (uint32_t i = 0; i < process->lane_count && !own->is_usual && stand->call.depth == 0; i++)
        if (process->first_lane + i != stand->lane)
            own->is_usual = judge_lane(judging, query, process->first_lane + i).is_usual;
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
        const struct stand_pace *own = &judging->by_stand[place];
        if (stand->state > STAND_BUSY || stand->kind.blocking == BLOCKS_IN_FINALIZE)
            continue;
        some_go_on |= own->is_usual;
        ticks since = SMALLER(own->pace.is_known ? own->pace.last_advance : stand->since,
                              standstill->first_kill);
        if (own->is_usual)
            last_exchange = LARGER(last_exchange, own->pace.last_exchange);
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
