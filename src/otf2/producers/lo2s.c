/* lo2s, which records what Linux's perf sees on each CPU or thread. */
#include "otf2/producers/producer.h"

#include <string.h>

static void correct_region(const struct raw_region *raw, struct region *region) {
    (void)raw;
    if (strcmp(region->name, "<idle> (0)") == 0) /* The kernel's idle task. */
        region->role = IS_IDLE;
}

const struct producer lo2s_producer = {
    .creator = "lo2s",
    .habits = {.follows_cpus = true,
               .unwinds_whole_samples = true,
               .calls_totals_increments = true},
    .correct_region = correct_region,
};
