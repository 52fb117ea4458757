/* Works out the GPU reports from what libotf2 reads, in the plainest way, and compares. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_GPU_VALIDATION_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_GPU_VALIDATION_H

#include "load/trace.h"
#include "tests/support/rng.h"

/* Checks `gpu`, `gpu-gaps` and `kernels`, for the whole trace and for random windows. Copies that a
 * thread records must all be with the stream at `copy_location`. */
void validate_gpu_reports(const struct trace *trace, const char *anchor, uint64_t copy_location,
                          struct rng *rng, unsigned windows);

#endif
