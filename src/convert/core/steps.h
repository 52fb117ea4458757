/* The steps of a conversion that its parts have no use for. */
#ifndef TVIEW_CONVERT_CORE_STEPS_H
#define TVIEW_CONVERT_CORE_STEPS_H

#include "convert/core/conversion.h"

/* definitions.c */
OTF2_MetricRef define_counter(struct conversion *conversion, const char *name);
void define_processes(struct conversion *conversion);
/* Once all lanes are converted: locations, communicators and windows. */
void define_the_rest(struct conversion *conversion);

/* offsets.c: before the survey, tells which processes share a clock; */
void identify_clocks(struct conversion *conversion);
/* after it, finds each process's offsets; */
void find_clock_offsets(struct conversion *conversion);
/* and applies them as a reader will. */
uint64_t corrected_time(const struct process *process, uint64_t time);

/* endings.c: the events around a lane's records. */
void begin_lane(struct conversion *conversion, struct converted_lane *lane);
void end_lane(struct conversion *conversion, struct converted_lane *lane);
/* Adds lines on ranks that ended badly, or were not recorded to their end. */
void describe_endings(const struct conversion *conversion, buffer *text);

/* conversion.c: writes FOLDER/traces.otf2. `members` is by rank, with NULL for one that is missing.
 */
bool convert_job(const struct logged_process *const *members, size_t count, const char *folder,
                 struct conversion_report *report, struct error *error);

#endif
