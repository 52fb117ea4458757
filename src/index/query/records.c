#include "index/query/records.h"

struct finding {
    struct query *query;
    uint32_t lane;
    struct range window;
    kind_mask kinds;
    record_handler *handle;
    void *context;
};

static enum visit find_in_part(void *context, const struct tree_node *node) {
    const struct finding *finding = context;
    if (cancelled(finding->query->cancel))
        return VISIT_STOP;
    if (!(node->summary->kinds & finding->kinds))
        return VISIT_NEXT;
    if (!node->is_leaf)
        return VISIT_DESCEND;
    const struct decoded_leaf *decoded =
        query_decode(finding->query, finding->lane, node->first_leaf);
    for (size_t i = 0; i < SMALLER(decoded->count, decoded->batch.count); i++) {
        const struct event *event = &decoded->batch.events[i];
        if (kind_bit(event->kind) & finding->kinds && range_holds(finding->window, event->time) &&
            !finding->handle(finding->context, decoded, i))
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
