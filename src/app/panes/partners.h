/* What a call has to do with other lanes: its messages, its collective, and any other relations. */
#ifndef TVIEW_APP_PANES_PARTNERS_H
#define TVIEW_APP_PANES_PARTNERS_H

#include "index/mpi/collectives.h"
#include "index/query/relations.h"

struct link {
    struct message message;
    bool is_send;
};

struct partners {
    ARRAY(struct link) links; /* The most important comes first: see partners_find. */
    bool more_links;          /* There were too many to list. */
    bool is_collective;
    struct collective collective;
    relation_list relations;
};

/* The first link is the received message that was sent last, since the call waited for that one;
 * without any, the send that was received last. Members of a collective are looked up only on
 * request. */
void partners_find(struct query *query, const struct call *call, bool with_members,
                   struct partners *partners);
void partners_free(struct partners *partners);

/* The member of the collective that entered last, or NULL. */
const struct call *last_to_enter(const struct partners *partners);

/* The first relation that has another lane, or NULL. */
const struct relation *relation_to_follow(const struct partners *partners);

void link_relations(struct query *query, const struct call *call, relation_list *relations);

/* The call in which a message was sent or received. */
bool call_of_link(struct query *query, const struct link *link, struct call *call);

#endif
