/* Follows a lane's calls through its events, batch by batch, and makes a leaf of each batch. */
#ifndef TVIEW_INDEX_TREE_LEAF_BUILDER_H
#define TVIEW_INDEX_TREE_LEAF_BUILDER_H

#include "index/tree/stack_tracker.h"
#include "index/tree/tree_writer.h"

/* Loading counts collectives, and checks the records that side tables will read, so that it can
 * warn of their damage at once. */
#define RARE_KINDS                                                                                 \
    (kind_bit(EVENT_COLLECTIVE_END) | kind_bit(EVENT_COLLECTIVE_START) |                           \
     kind_bit(EVENT_COLLECTIVE_COMPLETE) | kind_bit(EVENT_IO) | kind_bit(EVENT_TRANSFER_BEGIN) |   \
     kind_bit(EVENT_TRANSFER_END) | kind_bit(EVENT_ATOMIC) | kind_bit(EVENT_TRACER_OVERHEAD))

struct event_list {
    size_t count;
    struct event events[BATCH_SIZE];
};

/* Start zeroed, and set the definitions and the stack tracker's paths. One builder serves many
 * lanes in turn. */
struct leaf_builder {
    const struct definitions *definitions;
    struct stack_tracker tracker;
    struct tree_writer writer;
    anomaly_list *anomalies;
    struct stack stack;
    ticks time;
    bool leaf_is_open;
    uint64_t open_contexts; /* How many calling contexts are entered and not yet left. */
    struct leaf leaf;
    ARRAY(struct path_slot *) touched; /* The paths that have been the stack in the open node. */
    ARRAY(struct total) totals;

    /* After each leaf, the lists below hold its messages and rare events. The batch then serves
     * only to read their fields. */
    struct batch batch;
    struct event_list messages;
    struct event_list rare;    /* The events of RARE_KINDS, */
    ticks entered[BATCH_SIZE]; /* and when the call around each began. */
    enum step_result result;
    bool may_have_unended; /* See index/tree/unended.h. It is set as nodes are closed. */
};

void leaves_begin(struct leaf_builder *builder, struct tree *tree, struct classifier classifier,
                  anomaly_list *anomalies);
/* Adds the next leaf. Returns false at the lane's end; `result` says if it stopped early. */
bool leaves_add(struct leaf_builder *builder, struct cursor *cursor);
/* Completes the tree. Calls that are still open end with the lane's last event. */
void leaves_finish(struct leaf_builder *builder, const struct cursor *cursor);
void leaf_builder_free(struct leaf_builder *builder);

#endif
