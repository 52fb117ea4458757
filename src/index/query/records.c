#include "index/query/records.h"

struct finding {
    struct query *query;
    uint32_t lane;
    struct range window;
    kind_mask kinds;
    record_handler *handle;
    void *context;
};

static enum visit find_in_part(void *context, const struct part *part) {
    const struct finding *finding = context;
    if (cancelled(finding->query->cancel))
        return VISIT_STOP;
    if (!(part->summary->kinds & finding->kinds))
        return VISIT_NEXT;
    if (!part->is_leaf)
        return VISIT_DESCEND;
    const struct replay *replay = query_replay(finding->query, finding->lane, part->first_leaf);
    for (size_t i = 0; i < SMALLER(replay->count, replay->batch.count); i++) {
        const struct event *event = &replay->batch.events[i];
        if (kind_bit(event->kind) & finding->kinds && range_holds(finding->window, event->time) &&
            !finding->handle(finding->context, replay, i))
            return VISIT_STOP;
    }
    return VISIT_NEXT;
}

void records_in_window(struct query *query, uint32_t lane, struct range window, kind_mask kinds,
                       record_handler *handle, void *context) {
    tree_visit_window(index_tree(query->index, lane), window, find_in_part,
                      &(struct finding){query, lane, window, kinds, handle, context});
}

kind_mask tree_kinds(const struct tree *tree) {
    return tree->height ? tree->levels[tree->height - 1].items[0].summary.kinds : 0;
}
