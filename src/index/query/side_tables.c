#include "index/query/side_tables.h"

struct lane_span {
    uint32_t first;
    uint32_t count;
};

/* The entries that were built together. They are kept in the slot of their first lane. */
struct built {
    const struct side_table *table;
    uint32_t count;
    _Alignas(max_align_t) char entries[];
};

/* A slot holds NULL until it is asked for, and then one of these two or the entries. */
static struct built nothing, under_way;

struct side_tables {
    struct index *index;
    pthread_mutex_t lock;
    pthread_cond_t finished;
    struct built *_Atomic *slots; /* By lane, then by table. */
};

struct side_tables *side_tables_new(struct index *index) {
    struct side_tables *tables = memory_new(1, sizeof *tables);
    tables->index = index;
    pthread_mutex_init(&tables->lock, NULL);
    pthread_cond_init(&tables->finished, NULL);
    tables->slots =
        memory_new(index->definitions->lanes.count * SIDE_TABLES, sizeof *tables->slots);
    return tables;
}

static void built_free(struct built *built) {
    if (!built || built == &nothing)
        return;
    for (size_t i = 0; built->table->free && i < built->count; i++)
        built->table->free(built->entries + i * built->table->entry_size);
    free(built);
}

void side_tables_free(struct side_tables *tables) {
    for (size_t slot = 0; slot < tables->index->definitions->lanes.count * SIDE_TABLES; slot++)
        built_free(tables->slots[slot]);
    pthread_cond_destroy(&tables->finished);
    pthread_mutex_destroy(&tables->lock);
    free(tables->slots);
    free(tables);
}

void side_tables_shift(struct side_tables *tables, const int64_t *shifts) {
    const struct definitions *definitions = tables->index->definitions;
    for (size_t slot = 0; slot < definitions->lanes.count * SIDE_TABLES; slot++) {
        struct built *built = tables->slots[slot];
        if (built && built != &nothing && !built->table->shift)
            built_free(atomic_exchange(&tables->slots[slot], NULL));
        else
            for (size_t i = 0; built && i < built->count; i++)
                built->table->shift(built->entries + i * built->table->entry_size,
                                    shifts[rank_of(definitions, (uint32_t)(slot / SIDE_TABLES))]);
    }
}

static struct side_tables *tables_of(const struct index *index, const struct side_table *table) {
    return (index->unfiltered && !table->follows_filter ? index->unfiltered : index)->side_tables;
}

static struct lane_span span_around(const struct index *index, const struct side_table *table,
                                    uint32_t lane) {
    const struct rank *rank = &index->definitions->ranks.items[rank_of(index->definitions, lane)];
    return table->by_lane ? (struct lane_span){lane, 1}
                          : (struct lane_span){rank->first_lane, rank->lane_count};
}

static bool applies(const struct index *index, const struct side_table *table,
                    struct lane_span span) {
    bool has_kinds = table->kinds == 0;
    bool has_stream = !table->needs_stream;
    for (uint32_t lane = span.first; lane < span.first + span.count; lane++) {
        has_kinds |= (tree_kinds(index_tree(index, lane)) & table->kinds) != 0;
        has_stream |= index->definitions->lanes.items[lane].kind == LANE_GPU;
    }
    return has_kinds && has_stream;
}

/* Returns the slot's content, or NULL if the entries are still to be built. */
static struct built *look_up(struct side_tables *tables, const struct side_table *table,
                             struct lane_span span) {
    const struct index *index = tables->index;
    if (table->by_lane ? !index_lane(index, span.first) : !atomic_load(&index->complete))
        return &nothing;
    struct built *_Atomic *slot = &tables->slots[(size_t)span.first * SIDE_TABLES + table->id];
    if (!*slot && !applies(index, table, span))
        *slot = &nothing;
    struct built *built = *slot;
    return built == &under_way ? NULL : built;
}

/* Returns NULL if it was cancelled. */
static struct built *build(struct index *index, const struct side_table *table,
                           struct lane_span span, const cancel_token *cancel) {
    struct built *built = memory_new(1, sizeof *built + span.count * table->entry_size);
    built->table = table;
    built->count = span.count;
    struct query *query = query_open(index, cancel);
    table->build(query, table->by_lane ? span.first : rank_of(index->definitions, span.first),
                 built->entries);
    query_close(query);
    if (!cancelled(cancel))
        return built;
    built_free(built);
    return NULL;
}

/* One thread builds while the others wait. If it is cancelled, one of them takes over. */
static struct built *build_once(struct side_tables *tables, const struct side_table *table,
                                struct lane_span span, const cancel_token *cancel) {
    struct built *_Atomic *slot = &tables->slots[(size_t)span.first * SIDE_TABLES + table->id];
    pthread_mutex_lock(&tables->lock);
    while (*slot == &under_way)
        pthread_cond_wait(&tables->finished, &tables->lock);
    struct built *built = *slot;
    if (!built && !cancelled(cancel)) {
        *slot = &under_way;
        pthread_mutex_unlock(&tables->lock);
        built = build(tables->index, table, span, cancel);
        pthread_mutex_lock(&tables->lock);
        *slot = built;
        pthread_cond_broadcast(&tables->finished);
    }
    pthread_mutex_unlock(&tables->lock);
    return built;
}

const void *side_table_entry(const struct index *index, const struct side_table *table,
                             uint32_t lane, const cancel_token *cancel) {
    struct side_tables *tables = tables_of(index, table);
    struct lane_span span = span_around(index, table, lane);
    const struct built *built = look_up(tables, table, span);
    if (!built)
        built = build_once(tables, table, span, cancel);
    return built && built != &nothing ? built->entries + (lane - span.first) * table->entry_size
                                      : NULL;
}

struct preparation {
    struct side_tables *tables;
    const struct side_table *table;
    const cancel_token *cancel;
    ARRAY(struct lane_span) spans;
};

static void prepare_span(void *context, size_t job, unsigned worker) {
    (void)worker;
    const struct preparation *work = context;
    build_once(work->tables, work->table, work->spans.items[job], work->cancel);
}

void side_table_prepare(struct index *index, const struct side_table *table,
                        const struct rank_set *ranks, unsigned threads,
                        const cancel_token *cancel) {
    struct preparation work = {tables_of(index, table), table, cancel, {0}};
    for (uint32_t lane = 0; lane < index->definitions->lanes.count;) {
        struct lane_span span = span_around(index, table, lane);
        if ((!ranks || rank_set_holds(ranks, rank_of(index->definitions, lane))) &&
            !look_up(work.tables, table, span))
            array_push(&work.spans, span);
        lane += span.count;
    }
    workers_run(threads, work.spans.count, prepare_span, &work, cancel);
    array_free(&work.spans);
}
