/* EZTrace. It names no creator, and gives every region the paradigm USER. */
#include "otf2/producers/producer.h"

#include "base/text/text.h"

#include <otf2/otf2.h>
#include <string.h>

static void correct_region(const struct raw_region *raw, struct region *region) {
    if (raw->paradigm != OTF2_PARADIGM_USER)
        return;
    if (text_starts_with(region->name, "OpenMP "))
        region->group = GROUP_OPENMP;
    else if (text_starts_with(region->name, "EZTrace "))
        region->group = GROUP_TRACER;
    else if (strcmp(region->name, "Working") == 0)
        region->role = IS_THREAD_LIFE;
}

const struct producer eztrace_producer = {
    .may_be_unnamed = true,
    .spellings = (const struct spelling[]){{"eztrace_log", TERM_DEFAULT_ARCHIVE}, {0}},
    .correct_region = correct_region,
};
