/* The inspector's text on the call under the cursor. Each function appends to a buffer. */
#ifndef TVIEW_APP_PANES_CALL_FACTS_H
#define TVIEW_APP_PANES_CALL_FACTS_H

#include "app/panes/partners.h"
#include "app/state.h"
#include "base/text/units.h"

struct inspection {
    struct app *app;
    struct query *query;
    struct call call;
    struct partners partners;
};

/* A note for after a call's length, if the call is unfinished or one fragment of a task. */
const char *how_it_ends(const struct inspection *inspection);

void describe_link(const struct app *app, const struct link *link, bool in_full, buffer *text);
void describe_collective(const struct inspection *inspection, buffer *text);
void describe_members(const struct inspection *inspection, buffer *text);
void describe_relation(const struct inspection *inspection, const struct relation *relation,
                       buffer *text);
/* Describes the longest I/O operation that the call itself began. */
void describe_io(const struct inspection *inspection, buffer *text);
/* Returns false if the call has no waits, or waits are not shown. */
bool describe_waits(const struct inspection *inspection, buffer *text);
/* Describes the call's parameters and attributes. */
void describe_values(const struct inspection *inspection, buffer *text);

#endif
