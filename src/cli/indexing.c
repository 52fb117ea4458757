/* `tview index`, and what tview-mpi does: a process group builds the index file, and its leader
 * goes on. */
#include "analysis/mpi/overlap.h"
#include "base/files/unfinished.h"
#include "base/text/units.h"
#include "cli/record.h"
#include "cli/work.h"
#include "load/parallel/group_build.h"

#include <sys/stat.h>

static enum index_place place_for(const struct options *options) {
    if (options->beside)
        return PLACE_BESIDE;
    if (options->use == FOR_INDEX)
        return PLACE_CACHE;
    return options->loading.uses_index_files ? PLACE_ANY : PLACE_TEMPORARY;
}

/* A recording that is still logs must be converted once, and not by all. NULL on failure. */
static char *find_trace(const struct process_group *processes, const char *path,
                        struct error *error) {
    char *found = process_group_leads(processes) ? finish_recording(path, error) : NULL;
    return process_group_agree(processes, found || !process_group_leads(processes), error)
               ? process_group_share_text(processes, found)
               : NULL;
}

static void tell_of(const struct process_group_result *result) {
    struct stat status = {0};
    stat(result->path, &status);
    complain_that(result->was_there ? "%s (%s) is up to date" : "wrote %s (%s)", result->path,
                  format_bytes((double)status.st_size).text);
}

static enum status lead(const struct options *options, const struct process_group_result *result,
                        bool unicode) {
    if (*result->obstacle.message && options->loading.uses_index_files)
        complain_that("the index is not kept: %s", result->obstacle.message);
    enum status status = run_on_traces(options, unicode);
    overlap_dismiss(options->loading.processes);
    if (result->is_temporary || (status == STATUS_FAILED && options->use == FOR_INDEX))
        unfinished_remove(result->path);
    else if (options->use == FOR_INDEX)
        tell_of(result);
    return status;
}

/* Only the leader fails: if the others did too, the launcher might end it before it has said why.
 */
enum status run_with_process_group(const struct process_group *processes, struct options options,
                                   bool unicode) {
    struct error error;
    struct process_group_result result = {0};
    char *trace = find_trace(processes, options.traces.items[0], &error);
    bool success = trace && group_build(processes, trace, &options.loading, place_for(&options),
                                        &result, &error);
    /* Opening a live recording again would take a new snapshot, which the index does not fit. */
    options.traces.items = (const char *[]){trace};
    options.loading.index_file = result.path;
    options.loading.processes = processes;
    enum status status = STATUS_DONE;
    if (success && process_group_leads(processes)) {
        status = lead(&options, &result, unicode);
    } else if (success) {
        overlap_serve(trace, options.loading);
    } else if (process_group_leads(processes)) {
        complain(error.message);
        status = STATUS_FAILED;
    }
    free(result.path);
    free(trace);
    return status;
}
