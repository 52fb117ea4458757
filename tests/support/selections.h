/* What the tests of both exports share: random selections and filters, and a trace of messages. */
#ifndef TVIEW_TESTS_SELECTIONS_H
#define TVIEW_TESTS_SELECTIONS_H

#include "load/trace.h"
#include "model/selection.h"
#include "tests/support/rng.h"

/* The edges often fall on an event. */
struct selection pick_selection(struct rng *rng, const struct trace *trace);
/* Hides some regions, some short calls and some messages. Close it before `whole`. */
struct trace *pick_filtered(struct rng *rng, const struct trace *whole);

/* Three ranks of two threads, whose messages share channels and instants, complete out of order and
 * on other threads, and are cancelled, lost, or received before they are sent. */
struct trace *load_tangled_messages(struct rng *rng);
/* One such trace for each seed from 1 on, with the random generator that made it. */
void for_each_tangle(uint64_t seeds, void (*visit)(struct rng *rng, const struct trace *trace));

typedef ARRAY(struct message) message_array;

/* The matched ones with both ends in the selection, lane by lane. The caller frees them. */
message_array messages_within(const struct trace *trace, const struct selection *selection);

#endif
