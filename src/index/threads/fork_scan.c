/* The threads are merged by time, and a worker's begin belongs to the fork of its team that is open
 * then. Counting a team's begins would go wrong in a trace that was cut from a longer one. */
#include "index/threads/fork_scan.h"

#include "index/query/records.h"
#include "index/tasks/tasks.h"
#include "index/threads/fork_paths.h"
#include "index/threads/thread_walk.h"

/* A record, or the begin of an outermost call. */
struct note {
    struct thread_mark mark;
    bool is_call;
    uint32_t task;
    uint32_t inside_team; /* For a team's begin, on a lane that runs tasks. */
};

struct open_fork {
    uint64_t number; /* Counts the process's forks from 1. */
    uint32_t path;
    uint32_t team;
    bool has_team; /* The forking thread may begin it later than its workers do. */
};

struct membership {
    uint32_t task; /* That ran when it began. */
    uint32_t prefix;
    uint32_t task_prefix;
};

struct thread {
    uint32_t lane;
    size_t next_leaf;
    ARRAY(struct note) notes; /* Of one leaf. */
    size_t next_note;
    ARRAY(struct open_fork) forks;
    ARRAY(struct membership) teams;
    uint64_t last_fork_joined;
    uint32_t creation_prefix;
    uint32_t stack_prefix;
    struct prefix_writer writer;
};

struct scan {
    struct query *query;
    uint32_t first_lane;
    struct thread *threads;
    struct fork_paths fork_paths;
    struct map path_by_thread; /* Of those that are created and have not begun. */
    uint64_t forks;
};

static enum visit find_leaf(void *context, const struct tree_node *node) {
    if (node->summary->min_depth > 0 && !(node->summary->kinds & FORK_KINDS))
        return VISIT_NEXT;
    if (!node->is_leaf)
        return VISIT_DESCEND;
    *(size_t *)context = node->first_leaf;
    return VISIT_STOP;
}

/* Returns false at the lane's end. */
static bool read_notes(struct query *query, struct thread *thread) {
    size_t leaf = SIZE_MAX;
    tree_visit(index_tree(query->index, thread->lane), thread->next_leaf, SIZE_MAX, FORWARD,
               find_leaf, &leaf);
    if (leaf == SIZE_MAX || cancelled(query->cancel))
        return false;
    thread->next_leaf = leaf + 1;
    thread->notes.count = thread->next_note = 0;
    const struct decoded_leaf *decoded = query_decode(query, thread->lane, leaf);
    struct switch_reader switches = {.list = index_switches(query->index, thread->lane)};
    struct task_switch latest = {.task = NONE};
    if (switches.list && switches.list->first_of_leaf.items[leaf] > 0) {
        switches.next = switches.list->first_of_leaf.items[leaf] - 1;
        switch_read(&switches, &latest);
    }
    for (size_t i = 0; i < SMALLER(decoded->count, decoded->batch.count); i++) {
        const struct step *step = &decoded->steps[i];
        const struct event *event = &decoded->batch.events[i];
        if (step_resumes(decoded, i))
            switch_read(&switches, &latest);
        bool is_call = step->kept == 0 && step->path != PATH_ROOT;
        if (!is_call && !(kind_bit(event->kind) & FORK_KINDS))
            continue;
        struct note note = {.mark = {.lane = thread->lane,
                                     .path = step->path,
                                     .step = position_of(leaf, i),
                                     .time = step->time},
                            .is_call = is_call,
                            .task = latest.task};
        if (is_call || read_thread_record(&decoded->batch, event, &note.mark.record))
            array_push(&thread->notes, note);
    }
    /* By the time that a note has its turn, the query is on another lane. */
    array_each(note, &thread->notes)
        if (switches.list && !note->is_call && note->mark.record.action == THREAD_TEAM_BEGIN)
            note->inside_team = path_inside_team(query, &note->mark);
    return true;
}

/* For a stack that begins now. */
static uint32_t new_prefix(const struct thread *thread, uint32_t task) {
    if (thread->teams.count == 0)
        return task == NONE ? thread->creation_prefix : PATH_ROOT;
    const struct membership *team = array_last(&thread->teams);
    return task == NONE || task == team->task ? team->prefix : team->task_prefix;
}

static uint32_t whole_path(struct scan *scan, const struct thread *thread,
                           const struct note *note) {
    uint32_t path = note->mark.path;
    return path == PATH_ROOT ? new_prefix(thread, note->task)
                             : fork_path_join(&scan->fork_paths, thread->stack_prefix, path);
}

/* The fork that a worker's begin belongs to, or NULL. */
static const struct open_fork *fork_for(const struct scan *scan, const struct thread *worker,
                                        const struct thread_record *begin) {
    enum { DEEPEST_NESTING = 64 }; /* Forks pile up where joins are missing. */
    const struct thread *forker = &scan->threads[begin->forker - scan->first_lane];
    for (size_t i = 0; i < SMALLER(forker->forks.count, DEEPEST_NESTING); i++) {
        const struct open_fork *fork = array_last(&forker->forks) - i;
        if (fork->has_team && fork->team == begin->team)
            return fork->number == worker->last_fork_joined ? NULL : fork;
    }
    const struct open_fork *last = forker->forks.count ? array_last(&forker->forks) : NULL;
    return last && !last->has_team && last->number != worker->last_fork_joined ? last : NULL;
}

static void begin_team(struct scan *scan, struct thread *thread, const struct note *note) {
    const struct thread_mark *begin = &note->mark;
    struct membership team = {note->task, new_prefix(thread, note->task), PATH_ROOT};
    if (begins_as_worker(begin)) {
        const struct open_fork *fork = fork_for(scan, thread, &begin->record);
        team.prefix = fork ? fork->path : PATH_ROOT;
        thread->last_fork_joined = fork ? fork->number : 0;
    } else if (thread->forks.count > 0 && !array_last(&thread->forks)->has_team) {
        array_last(&thread->forks)->team = begin->record.team;
        array_last(&thread->forks)->has_team = true;
    }
    team.task_prefix = fork_path_join(&scan->fork_paths, team.prefix, note->inside_team);
    array_push(&thread->teams, team);
}

static void begin_thread(struct scan *scan, struct thread *thread,
                         const struct thread_mark *begin) {
    uint32_t path = (uint32_t)map_remove(&scan->path_by_thread, begin->record.thread);
    thread->creation_prefix = begins_as_worker(begin) && path != NONE ? path : PATH_ROOT;
}

static void take_note(struct scan *scan, struct thread *thread) {
    const struct note *note = &thread->notes.items[thread->next_note++];
    const struct thread_mark *mark = &note->mark;
    if (note->is_call) {
        thread->stack_prefix = new_prefix(thread, note->task);
        struct prefix_rule rule = {outermost_region(scan->fork_paths.paths, mark->path),
                                   thread->stack_prefix};
        prefix_writer_add(&thread->writer, mark->time, mark->step, rule);
        return;
    }
    switch (mark->record.action) {
    case THREAD_FORK:
        array_push(&thread->forks, (struct open_fork){.number = ++scan->forks,
                                                      .path = whole_path(scan, thread, note)});
        break;
    case THREAD_JOIN:
        thread->forks.count -= thread->forks.count > 0;
        break;
    case THREAD_TEAM_BEGIN:
        begin_team(scan, thread, note);
        break;
    case THREAD_TEAM_END:
        thread->teams.count -= thread->teams.count > 0;
        break;
    case THREAD_CREATE:
        map_put(&scan->path_by_thread, mark->record.thread, whole_path(scan, thread, note));
        break;
    case THREAD_BEGIN:
        begin_thread(scan, thread, mark);
        break;
    case THREAD_END:
        thread->creation_prefix = PATH_ROOT;
        break;
    default:
        break;
    }
}

/* Takes the notes that no other thread depends on. Returns false if they were the last. */
static bool run_alone(struct scan *scan, struct thread *thread) {
    while (thread->next_note < thread->notes.count || read_notes(scan->query, thread)) {
        if (thread->next_note == thread->notes.count)
            continue;
        const struct note *note = &thread->notes.items[thread->next_note];
        if (!note->is_call && note->mark.record.action != THREAD_TEAM_END)
            return true;
        take_note(scan, thread);
    }
    array_free(&thread->notes);
    return false;
}

/* Orders the records of one instant, as a coarse clock gives many. */
enum urgency { CAUSE, BEGIN_WITH_CAUSE, JOIN, BEGIN_WITHOUT_CAUSE };

static const struct thread_mark *next_mark(const struct thread *thread) {
    return &thread->notes.items[thread->next_note].mark;
}

static enum urgency urgency_of(const struct scan *scan, const struct thread *thread) {
    const struct thread_mark *mark = next_mark(thread);
    bool has_cause = false;
    if (mark->record.action == THREAD_JOIN)
        return JOIN;
    if (!begins_as_worker(mark))
        return CAUSE;
    if (mark->record.action == THREAD_TEAM_BEGIN)
        has_cause = fork_for(scan, thread, &mark->record) != NULL;
    else
        has_cause = map_get(&scan->path_by_thread, mark->record.thread) != MAP_ABSENT;
    return has_cause ? BEGIN_WITH_CAUSE : BEGIN_WITHOUT_CAUSE;
}

/* A thread whose next record must wait for its turn. */
struct turn {
    ticks time;
    struct thread *thread;
};

/* The latest first. */
typedef ARRAY(struct turn) turn_list;

static void run_and_queue(struct scan *scan, turn_list *turns, struct thread *thread) {
    if (!run_alone(scan, thread))
        return;
    struct turn turn = {next_mark(thread)->time, thread};
    array_push(turns, turn);
    size_t place = turns->count - 1;
    for (; place > 0 && turns->items[place - 1].time < turn.time; place--)
        turns->items[place] = turns->items[place - 1];
    turns->items[place] = turn;
}

static struct thread *take_turn(const struct scan *scan, turn_list *turns) {
    struct turn *last = array_last(turns);
    struct turn *best = last;
    for (size_t i = turns->count - 1; i-- > 0 && turns->items[i].time == last->time;)
        if (urgency_of(scan, turns->items[i].thread) < urgency_of(scan, best->thread))
            best = &turns->items[i];
    struct thread *thread = best->thread;
    *best = *last;
    turns->count--;
    return thread;
}

void scan_forks(struct query *query, uint32_t rank, void *entries) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    struct scan scan = {.query = query,
                        .first_lane = process->first_lane,
                        .threads = memory_new(process->lane_count, sizeof *scan.threads),
                        .fork_paths = {.paths = query->index->paths}};
    turn_list turns = {0};
    for (uint32_t i = process->lane_count; i-- > 0;) {
        scan.threads[i].lane = process->first_lane + i;
        if (definitions->lanes.items[process->first_lane + i].kind == LANE_THREAD)
            run_and_queue(&scan, &turns, &scan.threads[i]);
    }
    while (turns.count > 0) {
        struct thread *thread = take_turn(&scan, &turns);
        take_note(&scan, thread);
        run_and_queue(&scan, &turns, thread);
    }

    struct prefixes *prefixes = entries;
    for (uint32_t i = 0; i < process->lane_count; i++) {
        prefixes[i] = prefix_writer_finish(&scan.threads[i].writer);
        array_free(&scan.threads[i].forks);
        array_free(&scan.threads[i].teams);
    }
    array_free(&turns);
    map_free(&scan.path_by_thread);
    fork_paths_free(&scan.fork_paths);
    free(scan.threads);
}
