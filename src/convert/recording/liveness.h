/* Whether the processes that write into a recording have ended. */
#ifndef TVIEW_CONVERT_RECORDING_LIVENESS_H
#define TVIEW_CONVERT_RECORDING_LIVENESS_H

#include "base/common.h"

enum liveness { HAS_ENDED, MAY_LIVE, LIVES };

/* Opens a file so that its lock can be tested, if the user's rights allow that. */
int open_to_test_lock(const char *path);
/* Of a process that locks `file` while it lives. `boot` begins with its machine's boot id. */
enum liveness liveness_of(int file, const char *boot, int32_t pid);

#endif
