/* What the tests of `waits`, `causes` and `critical-path` share. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_WAIT_CHECKS_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_WAIT_CHECKS_H

#include "tests/support/check.h"
#include "tests/support/tables.h"

/* The rows, a line each, with all cells but `share`, and times in nanoseconds. With no selection,
 * it is the whole trace. */
void check_rows_at(const char *file, int line, const char *report, struct report_request request,
                   const char *wanted);
#define check_rows(report, wanted, ...)                                                            \
    check_rows_at(__FILE__, __LINE__, report, (struct report_request){.trace = __VA_ARGS__}, wanted)

/* Of all three reports. */
void check_wait_notes(const struct trace *trace, const char *wanted);

/* Close it before `whole`. */
struct trace *trace_hiding(const struct trace *whole, const char *glob);

void check_near(const char *what, double actual, double wanted);

/* These hold for any trace. */
void check_waits_lie_in_calls(const struct trace *trace);
void check_costs_equal_waits(const struct trace *trace, const struct selection *selection);
/* Its segments join up, and the report has all their time. Returns what they cover. */
struct range check_path_is_unbroken(const struct trace *trace);
/* Byte for byte, in all three reports. */
void check_same_reports(const struct trace *one, const struct trace *other,
                        const struct selection *selection);

/* The first three of these for the whole trace. */
void check_invariants_and_close(struct trace *trace);

#endif
