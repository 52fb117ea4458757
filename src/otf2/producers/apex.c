/* APEX, the tracer of HPX. */
#include "otf2/producers/producer.h"

const struct producer apex_producer = {
    .creator = "APEX",
    .spellings =
        (const struct spelling[]){{"APEX", TERM_DEFAULT_ARCHIVE}, {"count", TERM_NO_UNIT}, {0}},
};
