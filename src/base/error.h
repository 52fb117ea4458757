/* An error is a sentence for the user. Library code fills it in; only the front ends print it. */
#ifndef TVIEW_BASE_ERROR_H
#define TVIEW_BASE_ERROR_H

#include "base/common.h"

struct error {
    char message[4608]; /* Room for a path of PATH_MAX and a cause. */
};

/* Always returns false, so that a failing function can end in `return fail(...)`. */
bool fail(struct error *error, const char *format, ...) PRINTF_LIKE(2);

#endif
