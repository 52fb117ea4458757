/* Sorts a recording's processes into jobs, and makes an archive of each. */
#ifndef TVIEW_CONVERT_RECORDING_JOBS_H
#define TVIEW_CONVERT_RECORDING_JOBS_H

#include "convert/recording/logs.h"
#include "convert/symbols/module_files.h"

/* What a conversion has to tell, beside its archives. */
struct conversion_report {
    buffer *notes; /* A line each. */
    struct module_files modules;
    bool has_damaged_logs;
    size_t job; /* The number of the one that is converted, or 0 if there is no other. */
    uint32_t missing_children; /* Spawned processes without logs. The first archive names them. */
};

/* The first job's archive is FOLDER/traces.otf2, and the others are in FOLDER/job-N. */
bool convert_jobs(process_list *processes, const char *folder, struct conversion_report *report,
                  struct error *error);

#endif
