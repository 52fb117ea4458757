/* Otter, a tracer of OpenMP's tasks. It names no creator. */
#include "otf2/producers/producer.h"

#include <otf2/otf2.h>

/* Barriers have their role, but no paradigm. */
static void correct_region(const struct raw_region *raw, struct region *region) {
    bool is_barrier = raw->role == OTF2_REGION_ROLE_BARRIER ||
                      raw->role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
                      raw->role == OTF2_REGION_ROLE_TASK_WAIT;
    if (is_barrier && raw->paradigm == OTF2_PARADIGM_UNKNOWN && region->group == GROUP_APPLICATION)
        region->group = GROUP_OPENMP;
}

const struct producer otter_producer = {
    .may_be_unnamed = true,
    .correct_region = correct_region,
};
