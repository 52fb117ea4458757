/* A filtered index. Every query works on it as on the unfiltered one, so a filter means the same
 * everywhere. A hidden call's time goes to its caller; its callees are judged on their own. */
#ifndef TVIEW_INDEX_FILTER_FILTERED_H
#define TVIEW_INDEX_FILTER_FILTERED_H

#include "base/error.h"
#include "index/filter/predicate.h"
#include "index/tree/index.h"

/* `unfiltered` must be complete, and outlive the result; the predicate need not. Returns NULL on
 * failure, and if it was cancelled. */
struct index *index_filter(struct index *unfiltered, const struct filter_predicate *predicate,
                           unsigned threads, const cancel_token *cancel, struct error *error);
void filtered_index_free(struct index *index);

#endif
