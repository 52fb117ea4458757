#include "convert/recording/recording.h"

#include "base/files/folders.h"
#include "base/files/unfinished.h"
#include "convert/recording/jobs.h"
#include "convert/recording/placement.h"
#include "convert/recording/recorders.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

struct recording {
    const char *folder;
    char *logs;
    process_list processes;
    size_t unreadable;
    struct recorders recorders;
    const struct logged_process *doubted; /* One that is not known to have ended, or NULL. */
    bool lacks_ranks;
    bool goes_on;
    uint64_t fingerprint; /* 0 until it is needed. */
    struct conversion_report report;
};

/* The recorders come first: while one runs, more processes may start. */
static bool read_recording(struct recording *recording, const char *folder, struct error *error) {
    *recording = (struct recording){.folder = folder, .logs = string_format("%s/logs", folder)};
    struct recorders recorders = recording->recorders = recorders_of(recording->logs);
    bool success =
        processes_read(recording->logs, &recording->processes, &recording->unreadable, error);
    recording->goes_on = recorders.liveness != HAS_ENDED;
    recording->lacks_ranks = recorders.joined < recorders.expected;
    array_each(process, &recording->processes) {
        /* A launcher ends after its ranks. That is good enough to show them as ended. */
        bool runs =
            process->liveness == LIVES || (process->liveness == MAY_LIVE && !recorders.saw_the_end);
        recording->goes_on |= runs;
        /* Stored logs of version 2 keep the endings that their release showed. */
        process->may_be_alive = process->header.version == 2 ? process->liveness == LIVES : runs;
        if (process->liveness != HAS_ENDED && !recording->doubted)
            recording->doubted = process;
        /* No rank gets through MPI_Init before all have started. */
        recording->lacks_ranks &= !(process->header.uses_mpi && process->header.is_sealed);
    }
    return success;
}

static void recording_free(struct recording *recording) {
    processes_free(&recording->processes);
    module_files_free(&recording->report.modules);
    free(recording->logs);
}

void recording_remove(const char *folder) {
    struct recording recording;
    read_recording(&recording, folder, &(struct error){0});
    if (!recording.goes_on && !recording.lacks_ranks && recording.unreadable == 0) {
        bool is_own = exists_in(recording.logs, MADE_FOLDER_FILE);
        remove_logs(folder);
        if (is_own)
            rmdir(folder);
    }
    recording_free(&recording);
}

bool recording_has_logs(const char *folder) {
    return exists_in(folder, "logs/recorder");
}

bool recording_has_live_processes(const char *folder) {
    struct recording recording;
    read_recording(&recording, folder, &(struct error){0});
    bool any = false;
    struct boot_id boot = own_boot_id();
    array_each(process, &recording.processes)
        any |= process->liveness == LIVES ||
               (process->liveness == MAY_LIVE && strstr(process->header.clock, boot.text));
    recording_free(&recording);
    return any;
}

/* The basis of an archive whose logs are kept is their fingerprint, and the modules that it lacks.
 */
static FILE *open_in_folder(const char *folder, const char *name, const char *mode) {
    char *path = string_format("%s/%s", folder, name);
    FILE *file = fopen(path, mode);
    free(path);
    return file;
}

static uint64_t fingerprint_of(struct recording *recording) {
    if (recording->fingerprint == 0)
        recording->fingerprint = processes_fingerprint(&recording->processes);
    return recording->fingerprint;
}

/* If so, the report gets the modules that the archive lacks. */
static bool is_up_to_date(struct recording *recording) {
    char *folder =
        string_format("%s/%s", recording->folder, recording->goes_on ? "snapshot" : PLACED_FOLDER);
    FILE *basis = open_in_folder(folder, BASIS_FILE, "re");
    char line[32];
    bool is_current =
        basis && exists_in(recording->goes_on ? folder : recording->folder, "traces.otf2") &&
        fgets(line, sizeof line, basis) && strtoull(line, NULL, 16) == fingerprint_of(recording) &&
        !read_lacking_modules(&recording->report.modules, basis);
    if (!is_current)
        module_files_free(&recording->report.modules);
    if (basis)
        fclose(basis);
    free(folder);
    return is_current;
}

static bool write_basis(const struct recording *recording, const char *staging, const char *name,
                        struct error *error) {
    FILE *basis = open_in_folder(staging, name, "we");
    if (basis) {
        fprintf(basis, "%" PRIx64 "\n", recording->fingerprint);
        write_lacking_modules(&recording->report.modules, basis);
    }
    return (basis && fclose(basis) == 0) ||
           fail(error, "cannot write in %s: %s", staging, strerror(errno));
}

/* Returns whether the logs must stay, and says why. */
static bool explain_kept_logs(const struct recording *recording) {
    buffer *notes = recording->report.notes;
    bool lacks_names = describe_lacking_modules(&recording->report.modules, notes);
    if (recording->unreadable > 0)
        buffer_format(notes, "left out: the logs of %zu processes, whose headers are damaged\n",
                      recording->unreadable);
    if (recording->goes_on)
        return true;
    if (lacks_names)
        buffer_add(notes, "the logs are kept; once that build is back, tview adds the names\n");
    else if (recording->doubted)
        buffer_format(notes,
                      "the logs are kept, since nothing proves that process %d on %s has ended; "
                      "once the job is gone, you may remove %s\n",
                      recording->doubted->header.pid, recording->doubted->header.host,
                      recording->logs);
    else if (recording->lacks_ranks)
        buffer_format(notes,
                      "the logs are kept, since more ranks of the job may yet record in %s\n",
                      recording->folder);
    else if (recording->unreadable > 0 || recording->report.has_damaged_logs)
        buffer_add(notes, "the logs are kept, since the archive may not have all that they hold\n");
    else
        return false;
    return true;
}

static bool convert_into(struct recording *recording, const char *staging, struct error *error) {
    /* A writer that goes on meanwhile must make the archive out of date. */
    if (recording->doubted || recording->lacks_ranks || recording->goes_on)
        fingerprint_of(recording);
    return convert_jobs(&recording->processes, staging, &recording->report, error);
}

static bool convert_in_place(struct recording *recording, const char *staging,
                             struct error *error) {
    const char *folder = recording->folder;
    if (!convert_into(recording, staging, error))
        return false;
    bool keeps_logs = explain_kept_logs(recording);
    if (keeps_logs)
        fingerprint_of(recording);
    if (!write_basis(recording, staging, keeps_logs ? BASIS_FILE : FINAL_FILE, error))
        return false;
    if (recording->goes_on)
        return place_snapshot(folder, staging, error);
    return flush_archive(staging, error) && place_archive(folder, staging, error);
}

/* For a user who cannot write in the recording's folder. */
static char *convert_elsewhere(struct recording *recording, struct error *error) {
    const char *base = getenv("TMPDIR");
    char *folder = string_format("%s/tview-XXXXXX", base && *base ? base : "/tmp");
    bool is_made = mkdtemp(folder) || fail(error, "cannot create %s: %s", folder, strerror(errno));
    if (is_made)
        unfinished_add(folder);
    if (is_made && convert_jobs(&recording->processes, folder, &recording->report, error)) {
        describe_lacking_modules(&recording->report.modules, recording->report.notes);
        buffer_format(recording->report.notes,
                      "the archive cannot be written in %s, so it is made for this once\n",
                      recording->folder);
        return folder;
    }
    if (is_made)
        unfinished_remove(folder);
    free(folder);
    return NULL;
}

/* The lock keeps out the converters of this node, so what a killed one has left can be replaced. */
static char *make_staging(const struct recording *recording, bool has_lock, struct error *error) {
    char *staging = string_format("%s/.archive-%s-%d", recording->logs, own_boot_id().text,
                                  has_lock ? 0 : getpid());
    remove_tree(staging);
    if (access(recording->folder, W_OK) == 0 && unfinished_create_folder(staging, 0777) == 0)
        return staging;
    fail(error, "cannot write in %s: %s", recording->logs, strerror(errno));
    free(staging);
    return NULL;
}

static bool is_finished(const char *folder) {
    return exists_in(folder, "traces.otf2") && !exists_in(folder, PLACED_FOLDER "/" BASIS_FILE);
}

static void convert(struct recording *recording, bool has_lock, void (*announce)(void),
                    struct recording_outcome *outcome, struct error *error) {
    bool success = is_up_to_date(recording);
    if (success) {
        describe_lacking_modules(&recording->report.modules, &outcome->notes);
    } else {
        if (announce)
            announce();
        char *staging = make_staging(recording, has_lock, error);
        success = staging && convert_in_place(recording, staging, error);
        if (staging)
            unfinished_remove(staging);
        free(staging);
        /* Whoever opens the recording wants to see it, even if its own disk is full. */
        outcome->is_temporary = !success && announce && !is_finished(recording->folder);
    }
    if (outcome->is_temporary) {
        buffer_clear(&outcome->notes);
        outcome->archive = convert_elsewhere(recording, error);
        success = outcome->archive != NULL;
    }
    if (success && !outcome->archive)
        outcome->archive =
            string_format("%s%s", recording->folder, recording->goes_on ? "/snapshot" : "");
    outcome->result = !success             ? RECORDING_FAILED
                      : recording->goes_on ? RECORDING_GOES_ON
                                           : RECORDING_FINISHED;
}

struct recording_outcome recording_convert(const char *folder, void (*announce)(void),
                                           struct error *error) {
    int turn = open_in(folder, "logs/converter", O_RDWR | O_CREAT);
    bool has_lock = turn >= 0 && flock(turn, LOCK_EX) == 0;
    struct recording_outcome outcome = {.result = RECORDING_FAILED};
    struct recording recording = {0};
    if ((turn < 0 || resume_placing(folder, error)) && !is_finished(folder) &&
        read_recording(&recording, folder, error)) {
        recording.report.notes = &outcome.notes;
        if (recording.processes.count > 0)
            convert(&recording, has_lock, announce, &outcome, error);
        else if (recording.unreadable > 0)
            fail(error, "%s: the headers of all its processes are damaged", recording.logs);
        else
            outcome.result = RECORDING_EMPTY;
    }
    /* A converter on another node may have finished first, and have taken the logs away. */
    if ((outcome.result != RECORDING_FINISHED || outcome.is_temporary) && is_finished(folder)) {
        if (outcome.archive && outcome.is_temporary)
            unfinished_remove(outcome.archive);
        free(outcome.archive);
        array_free(&outcome.notes);
        outcome = (struct recording_outcome){RECORDING_FINISHED, string_copy(folder), false, {0}};
    }
    recording_free(&recording);
    if (turn >= 0)
        close(turn);
    return outcome;
}
