#include "index/mpi/links.h"

#include <stdlib.h>

const char *const link_kind_names[LINK_KINDS] = {"put",      "get",      "atomic", "copy H→D",
                                                 "copy D→H", "copy D→D", "launch"};

const struct message_list *index_links(const struct index *index, uint32_t lane,
                                       enum link_class which) {
    static const struct message_list empty;
    const struct message_list *lists =
        atomic_load(&index->complete) ? index->lanes[lane].links : NULL;
    return lists ? &lists[which] : &empty;
}

struct message_list *index_links_to_fill(struct index *index, uint32_t lane,
                                         enum link_class which) {
    struct message_list **lists = &index->lanes[lane].links;
    if (!*lists)
        *lists = memory_new(LINK_CLASSES, sizeof **lists);
    (*lists)[which].lane = lane;
    return &(*lists)[which];
}

void links_free(struct message_list *lists) {
    for (size_t which = 0; lists && which < LINK_CLASSES; which++)
        message_list_free(&lists[which]);
    free(lists);
}
