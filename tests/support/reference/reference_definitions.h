/* The global definitions that a reference needs. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_DEFINITIONS_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_DEFINITIONS_H

#include "tests/support/reference/reference.h"

#include <otf2/otf2.h>

typedef ARRAY(uint64_t) location_list;

struct reference_definitions {
    struct reference *reference;
    struct map string_by_id;
    struct map name_by_region;
    struct map context_by_id;      /* Its region and its parent. */
    struct map creator_by_process; /* Of accelerators. */
    struct map node_by_process;
    struct map name_by_node; /* And its class. */
    struct map parent_by_node;
    struct map lane_by_location;
    location_list universe; /* MPI's. */
    ARRAY(location_list) groups;
    struct map group_by_id;
    struct map group_by_communicator;
    struct map name_by_communicator; /* Among the reference's strings. */
};

/* Fills in the reference's names, ranks and locations too. */
void reference_definitions_read(struct reference_definitions *definitions, OTF2_Reader *reader);
void reference_definitions_free(struct reference_definitions *definitions);

/* The world rank of a communicator's member, or NONE. */
uint32_t reference_peer(const struct reference_definitions *definitions, uint32_t communicator,
                        uint32_t member);

#endif
