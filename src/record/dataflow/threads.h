/* What is kept for each thread: who acts on it now, its open calls, and a cache of its edges. */
#ifndef TVIEW_RECORD_DATAFLOW_THREADS_H
#define TVIEW_RECORD_DATAFLOW_THREADS_H

#include "record/dataflow/graph.h"

enum { CACHED_TAGS = 2048, MOST_FRAMES = 1 << 17, MOST_OPEN_STATES = 1 << 12 };

/* The fields of a read's edge and of a write's, or NULL. */
typedef uint64_t *edge_pair[2];

struct frame {
    uint64_t function; /* 0 for code that a library has called back. */
    uint64_t level;    /* Its stack pointer. */
    uint64_t begin;    /* 0 unless its enter is logged. */
    struct actor *own;
    uint32_t actor;
    int32_t real_depth;
};

struct open_state {
    uint32_t actor;
    uint32_t depth; /* The least number of frames since it began. */
};

/* When its thread ends, it goes to another, with its edges. */
struct flow_thread {
    uint32_t number;
    atomic_bool is_taken;
    struct flow_thread *next;
    uint64_t stack_first;
    uint64_t stack_size;
    uint32_t depth;     /* Beyond MOST_FRAMES, calls are only counted. */
    int32_t real_depth; /* Without inlined functions, and with those from the system's headers. */
    uint32_t state_count;
    edge_pair cache[2 * CACHED_TAGS];
    struct open_state states[MOST_OPEN_STATES];
    struct frame frames[MOST_FRAMES];
};

struct acting {
    edge_pair *edges; /* The actor's part of the cache, by tag. It overlaps those of others. */
    uint64_t actor;
    struct flow_thread *thread; /* NULL until the first call or access. */
};

extern HIDDEN THREAD_LOCAL struct acting acting;

static inline edge_pair *edges_of(struct flow_thread *thread, uint32_t actor) {
    enum { SPREAD = 797 };
    return &thread->cache[actor * SPREAD % CACHED_TAGS];
}

static inline bool is_on_stack(const struct flow_thread *thread, uint64_t address) {
    return address - thread->stack_first < thread->stack_size;
}

/* NULL without an open call. */
static inline struct frame *top_frame(struct flow_thread *thread) {
    return thread->depth > 0 ? &thread->frames[SMALLER(thread->depth, MOST_FRAMES) - 1] : NULL;
}

void prepare_threads(void);
struct flow_thread *start_thread(void);

/* NULL if data flow is not followed. */
static inline struct flow_thread *own_thread(void) {
    if (UNLIKELY(!follows_flow()))
        return NULL;
    return LIKELY(acting.thread) ? acting.thread : start_thread();
}

#endif
