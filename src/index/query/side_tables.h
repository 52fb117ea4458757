/* A side table holds what only some views need of a lane, such as its I/O operations. It is built
 * from the events on first use, once, and then never changes. Any number of threads may ask. */
#ifndef TVIEW_INDEX_QUERY_SIDE_TABLES_H
#define TVIEW_INDEX_QUERY_SIDE_TABLES_H

#include "index/query/query.h"
#include "model/selection.h"

enum side_table_id {
    SIDE_COUNTERS,
    SIDE_FORK_CONTEXTS,
    SIDE_IO,
    SIDE_NONBLOCKING,
    SIDE_TRACER_OVERHEAD,
    SIDE_ONE_SIDED,
    SIDE_COPIES,
    SIDE_LAUNCHES,
    SIDE_THREAD_COPIES,
    SIDE_KERNEL_OVERLAP,
    SIDE_TABLES
};

/* A table has an entry for each lane. The entries of a rank are built together. */
struct side_table {
    enum side_table_id id;
    bool by_lane;        /* Each entry is built alone, and as soon as its lane is loaded. */
    bool follows_filter; /* Each filtered index has entries of its own. */
    /* Nothing is built for a rank or lane that fails the two conditions below. */
    kind_mask kinds; /* It must have a record of one of these kinds, unless 0. */
    bool needs_stream;
    size_t entry_size;
    /* Fills the zeroed entries of a rank or, with `by_lane`, of a lane. */
    void (*build)(struct query *query, uint32_t rank_or_lane, void *entries);
    void (*free)(void *entry); /* Frees what an entry points to. May be NULL. */
    /* Adds to an entry's times. If this is NULL, the table is built again after a shift. */
    void (*shift)(void *entry, int64_t shift);
};

struct side_tables *side_tables_new(struct index *index);
void side_tables_free(struct side_tables *tables);
/* `shifts` is by rank. No other thread may use the index meanwhile. */
void side_tables_shift(struct side_tables *tables, const int64_t *shifts);

/* A lane's entry, built on first use. NULL if it needs none, if cancelled, or while loading. */
const void *side_table_entry(const struct index *index, const struct side_table *table,
                             uint32_t lane, const cancel_token *cancel);

/* Builds the entries of these ranks on worker threads. Call it before a loop over lanes that should
 * be parallel or cancellable, and skip that loop if it was cancelled. NULL means all ranks. */
void side_table_prepare(struct index *index, const struct side_table *table,
                        const struct rank_set *ranks, unsigned threads, const cancel_token *cancel);

#endif
