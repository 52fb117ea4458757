/* CUPTI serves one client, and that must be the program if it wants to be. libtview-cupti.so is
 * preloaded, and sees the calls by which a program claims CUPTI. */
#ifndef TVIEW_RECORD_CUPTI_CLAIMS_H
#define TVIEW_RECORD_CUPTI_CLAIMS_H

#include "record/recorder.h"

/* Calls `attach`, unless the program has claimed CUPTI. If that succeeds, `detach` is called before
 * the program's first claim goes ahead. `library` is libcupti's handle. */
EXPORTED void tview_borrow_cupti(void *library, bool (*attach)(void), void (*detach)(void));

#endif
