/* A random run with all that the reports describe: ranks on two nodes, threads, a sampled lane, a
 * GPU stream, messages and collectives. Many events share a tick, and many calls a length. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_SAMPLE_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_SAMPLE_H

#include "tests/support/rng.h"

/* The busiest lanes get about `steps` events. Returns the folder of run.otf2. */
const char *write_sample_run(struct rng *rng, unsigned steps);

/* TVIEW_TEST_SEED, or 0. */
uint64_t chosen_seed(void);

#endif
