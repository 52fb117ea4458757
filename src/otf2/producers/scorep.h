/* Score-P's names of regions and streams, for the producers that imitate them.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_PRODUCERS_SCOREP_H
#define TVIEW_OTF2_PRODUCERS_SCOREP_H

#include "otf2/producers/producer.h"

void scorep_correct_region(const struct raw_region *raw, struct region *region);
char *scorep_device_of_stream(const char *name);

#endif
