/* A query is one thread's access to the index: its scratch space, and the leaf that it decoded
 * last. When the token is cancelled, queries return early with results that must be thrown away. */
#ifndef TVIEW_INDEX_QUERY_QUERY_H
#define TVIEW_INDEX_QUERY_QUERY_H

#include "index/tree/index.h"
#include "index/tree/stack_tracker.h"

/* A leaf's events, and what each does to the call stack. Step i belongs to event i. The lane's last
 * leaf has one step more, with no event, which ends the calls that are still open. */
struct decoded_leaf {
    uint32_t lane;
    size_t leaf;
    uint32_t path_before;
    size_t count;
    struct batch batch;
    struct step steps[BATCH_SIZE + 1];
};

/* An open call, for index/filter/call_mask.h. */
struct call_mask_frame {
    uint32_t region;
    uint32_t shown_path; /* The stack up to here, without its hidden calls. */
    uint16_t shown_depth;
    bool is_shown;
};

struct query {
    struct index *index;
    const cancel_token *cancel;
    struct stack_tracker tracker;
    struct cursor cursor;
    struct decoded_leaf decoded;          /* Its lane is NONE while the cursor is closed. */
    struct path_totals totals;            /* Scratch space for the query's user. */
    ARRAY(struct call_mask_frame) frames; /* By depth. */
    struct query *next_spare;
};

struct query *query_open(struct index *index, const cancel_token *cancel);
void query_close(struct query *query);
void queries_free(struct query *first);

/* Decodes a leaf, unless the query holds it already. The result is valid until it decodes another.
 */
const struct decoded_leaf *query_decode(struct query *query, uint32_t lane, size_t leaf);

/* These two serve index/query/leaf_scan.h. The first reads a leaf's first event, and returns the
 * stack before it; or no stack, if the leaf needs query_decode. */
struct stack query_begin_leaf_scan(struct query *query, uint32_t lane, size_t leaf);
void query_end_leaf_scan(struct query *query, size_t leaf, uint32_t path);

static inline uint32_t decoded_leaf_path_before(const struct decoded_leaf *decoded, size_t step) {
    return step ? decoded->steps[step - 1].path : decoded->path_before;
}

/* Names a step within a lane. Later steps have greater positions. */
typedef uint64_t position;

enum { POSITIONS_PER_LEAF = 2 * BATCH_SIZE };
#define NO_POSITION UINT64_MAX

static inline position position_of(size_t leaf, size_t step) {
    return (position)leaf * POSITIONS_PER_LEAF + step;
}

/* The call stack after a step. */
static inline uint32_t query_path_after(struct query *query, uint32_t lane, position step) {
    return query_decode(query, lane, step / POSITIONS_PER_LEAF)
        ->steps[step % POSITIONS_PER_LEAF]
        .path;
}

/* The last step before `time`, or NO_POSITION. */
position query_step_before(struct query *query, uint32_t lane, ticks time);

struct search {
    /* Whether a tree node can hold what is looked for. NULL means that any can. */
    bool (*may_hold)(void *context, const struct tree_node *part);
    /* Returns true to stop at this step. */
    bool (*accept)(void *context, const struct decoded_leaf *decoded, size_t step);
    void *context;
};

/* Looks at the steps from `start` on, that one included. Returns where it stopped, or NO_POSITION.
 */
position query_search(struct query *query, uint32_t lane, position start, enum direction direction,
                      const struct search *search);

/* Runs `count` jobs on worker threads, each worker with a query of its own. */
typedef void query_job(void *context, size_t job, struct query *query);
void queries_run(struct index *index, unsigned threads, size_t count, query_job *run, void *context,
                 const cancel_token *cancel);

#endif
