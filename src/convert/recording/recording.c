#include "convert/recording/recording.h"

#include "base/files/folders.h"
#include "base/files/unfinished.h"
#include "convert/recording/jobs.h"
#include "convert/recording/placement.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>

/* Ranks outlive a launcher that is killed by a moment. */
enum { PATIENCE_POLLS = 100, POLL_US = 50000 };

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

/* Release 0.1 wrote into RUN/logs, where a job may have files of its own. */
static bool has_old_logs(const char *folder) {
    return !exists_in(folder, LOGS_FOLDER "/recorder") && exists_in(folder, "logs/recorder");
}

bool recording_has_logs(const char *folder) {
    return exists_in(folder, LOGS_FOLDER) || has_old_logs(folder);
}

char *recording_logs(const char *folder) {
    return string_format("%s/%s", folder, has_old_logs(folder) ? "logs" : LOGS_FOLDER);
}

/* The recorders come first: while one runs, more processes may start. */
static bool read_recording(struct recording *recording, const char *folder, struct error *error) {
    *recording = (struct recording){.folder = folder, .logs = recording_logs(folder)};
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
        /* Version 2 does not note that a process has ended, so a stored run would seem to go on. */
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

void recording_await_processes(const char *folder) {
    struct recording recording;
    read_recording(&recording, folder, &(struct error){0});
    struct boot_id boot = own_boot_id();
    int polls = 0;
    array_each(process, &recording.processes)
        while ((process->liveness == LIVES ||
                (process->liveness == MAY_LIVE && strstr(process->header.clock, boot.text))) &&
               polls++ < PATIENCE_POLLS) {
            usleep(POLL_US);
            process_check_liveness(process);
        }
    recording_free(&recording);
}

static uint64_t fingerprint_of(struct recording *recording) {
    if (recording->fingerprint == 0)
        recording->fingerprint = processes_fingerprint(&recording->processes);
    return recording->fingerprint;
}

/* An archive whose logs are kept has a basis: their fingerprint, and the modules that it lacks. If
 * that is up to date, the report gets those modules. */
static bool is_up_to_date(void *context, const char *folder) {
    struct recording *recording = context;
    FILE *basis = fdopen(open_in(folder, BASIS_FILE, O_RDONLY), "r");
    char line[32];
    bool is_current = basis && fgets(line, sizeof line, basis) &&
                      strtoull(line, NULL, 16) == fingerprint_of(recording) &&
                      !read_lacking_modules(&recording->report.modules, basis);
    if (!is_current)
        module_files_free(&recording->report.modules);
    if (basis)
        fclose(basis);
    return is_current;
}

/* Returns the folder of an archive that needs no new conversion, or NULL. */
static char *find_archive(struct recording *recording) {
    if (recording->goes_on)
        return snapshot_find(recording->folder, is_up_to_date, recording);
    char *placed = string_format("%s/" PLACED_FOLDER, recording->folder);
    bool is_there = exists_in(recording->folder, "traces.otf2") && is_up_to_date(recording, placed);
    free(placed);
    return is_there ? string_copy(recording->folder) : NULL;
}

static bool write_basis(const struct recording *recording, const char *staging, const char *name,
                        struct error *error) {
    FILE *basis = fdopen(open_in(staging, name, O_WRONLY | O_CREAT), "w");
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
    else if (has_old_logs(recording->folder))
        buffer_add(notes,
                   "the logs are kept, since tview 0.1 put them where a job may write too\n");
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

/* Returns the archive's folder, or NULL. */
static char *convert_in_place(struct recording *recording, const char *staging,
                              struct error *error) {
    const char *folder = recording->folder;
    /* A writer that goes on meanwhile must make the archive out of date. */
    if (recording->doubted || recording->lacks_ranks || recording->goes_on)
        fingerprint_of(recording);
    if (!convert_jobs(&recording->processes, staging, &recording->report, error))
        return NULL;
    bool keeps_logs = explain_kept_logs(recording);
    if (keeps_logs)
        fingerprint_of(recording);
    if (!write_basis(recording, staging, keeps_logs ? BASIS_FILE : FINAL_FILE, error))
        return NULL;
    if (recording->goes_on)
        return snapshot_place(folder, staging, error);
    bool is_placed = flush_archive(staging, error) && place_archive(folder, staging, error);
    return is_placed ? string_copy(folder) : NULL;
}

/* Converts into a temporary folder, for a user who cannot write in the recording's. */
static char *convert_elsewhere(struct recording *recording, struct error *error) {
    const char *base = getenv("TMPDIR");
    char *folder = unfinished_folder_in(base && *base ? base : "/tmp", 0700, error);
    buffer_clear(recording->report.notes);
    if (folder && convert_jobs(&recording->processes, folder, &recording->report, error)) {
        describe_lacking_modules(&recording->report.modules, recording->report.notes);
        buffer_format(recording->report.notes,
                      "the archive cannot be written in %s, so it is made for this once\n",
                      recording->folder);
        return folder;
    }
    if (folder)
        unfinished_remove(folder);
    free(folder);
    return NULL;
}

static char *make_staging(const char *folder, struct error *error) {
    if (access(folder, W_OK) != 0) {
        fail(error, "cannot write in %s: %s", folder, strerror(errno));
        return NULL;
    }
    if (has_old_logs(folder))
        make_folder_in(folder, LOGS_FOLDER);
    char *own = string_format("%s/" LOGS_FOLDER, folder);
    char *staging = unfinished_folder_in(own, 0777, error);
    free(own);
    return staging;
}

static bool is_finished(const char *folder) {
    return exists_in(folder, "traces.otf2") && !exists_in(folder, PLACED_FOLDER "/" BASIS_FILE);
}

static char *convert(struct recording *recording, void (*announce)(void), struct error *error) {
    char *archive = find_archive(recording);
    if (archive) {
        describe_lacking_modules(&recording->report.modules, recording->report.notes);
        return archive;
    }
    if (announce)
        announce();
    char *staging = make_staging(recording->folder, error);
    if (staging) {
        archive = convert_in_place(recording, staging, error);
        unfinished_remove(staging);
        free(staging);
    }
    /* Whoever opens the recording wants to see it, even if its own disk is full. */
    if (!archive && announce && !is_finished(recording->folder))
        archive = convert_elsewhere(recording, error);
    return archive;
}

/* The lock only saves the converters of one node from doing the same work. */
struct recording_outcome recording_convert(const char *folder, void (*announce)(void),
                                           struct error *error) {
    int turn = open_in(folder, LOGS_FOLDER "/converter", O_RDWR | O_CREAT);
    flock(turn, LOCK_EX);
    struct recording_outcome outcome = {.result = RECORDING_FAILED};
    struct recording recording = {0};
    if ((turn < 0 || resume_placing(folder, error)) && !is_finished(folder) &&
        read_recording(&recording, folder, error)) {
        recording.report.notes = &outcome.notes;
        if (recording.processes.count > 0)
            outcome.archive = convert(&recording, announce, error);
        else if (recording.unreadable > 0)
            fail(error, "%s: the headers of all its processes are damaged", recording.logs);
        else
            outcome.result = RECORDING_EMPTY;
        if (outcome.archive)
            outcome.result = recording.goes_on ? RECORDING_GOES_ON : RECORDING_FINISHED;
    }
    /* A converter on another node may have finished first, and have taken the logs away. */
    if ((!outcome.archive || strcmp(outcome.archive, folder) != 0) && is_finished(folder)) {
        free(outcome.archive);
        array_free(&outcome.notes);
        outcome = (struct recording_outcome){RECORDING_FINISHED, string_copy(folder), {0}};
    }
    recording_free(&recording);
    if (turn >= 0)
        close(turn);
    return outcome;
}
