/* The steps of a conversion that its parts have no use for. */
#ifndef TVIEW_CONVERT_CORE_STEPS_H
#define TVIEW_CONVERT_CORE_STEPS_H

#include "convert/core/conversion.h"

/* processes.c: lists the lanes from the logs, and then defines them in the archive. */
void list_lanes(struct conversion *conversion);
void define_processes(struct conversion *conversion);

/* offsets.c: the first tells which processes share a clock, before the prescan. The second finds
 * each process's offsets after it. */
void identify_clocks(struct conversion *conversion);
void find_clock_offsets(struct conversion *conversion);

/* usage.c: the prescan notes each lane's cores, and they are defined after it. */
void note_cores(struct converted_lane *lane, const struct log_record *record);
void define_all_cores(struct conversion *conversion);
void convert_usage(struct converted_lane *lane, const struct log_record *record);
void add_usage(struct converted_lane *lane, enum usage_scope scope, struct usage usage);

/* endings.c: the events around a lane's records. */
void begin_lane(struct conversion *conversion, struct converted_lane *lane);
void end_lane(struct conversion *conversion, struct converted_lane *lane);
void write_losses(struct conversion *conversion);
/* Adds lines on ranks that ended badly, or were not recorded to their end. */
void describe_endings(const struct conversion *conversion, buffer *text);

/* conversion.c: writes FOLDER/traces.otf2. `members` is by rank, with NULL for one that is missing.
 */
bool convert_job(const struct logged_process *const *members, size_t count, const char *folder,
                 struct conversion_report *report, struct error *error);

#endif
