/* Reads what record/format.h describes. A log may be cut off anywhere, or be corrupt. */
#ifndef TVIEW_CONVERT_RECORDING_LOGS_H
#define TVIEW_CONVERT_RECORDING_LOGS_H

#include "base/array.h"
#include "base/error.h"
#include "convert/recording/liveness.h"
#include "record/format.h"

struct log_record {
    unsigned kind;
    uint32_t small;
    uint64_t time;
    const uint64_t *fields;
    size_t count;
};

/* 0 past the record's end. */
static inline uint64_t record_field(const struct log_record *record, size_t index) {
    return index < record->count ? record->fields[index] : 0;
}

/* The text after so many fields; empty if it has no end. Valid while the log is open. */
const char *record_text(const struct log_record *record, size_t fields);

struct log_reader {
    uint64_t *words;
    size_t count;
    size_t next;
    bool exists;
    bool is_corrupt; /* It ends at a record that cannot be one. */
};

/* A file that does not exist is an empty log. */
bool log_open(struct log_reader *reader, const char *path, struct error *error);
void log_close(struct log_reader *reader);
bool log_read(struct log_reader *reader, struct log_record *record);

struct logged_process {
    char *folder;
    struct process_header header;
    const struct logged_process *parent; /* Of a forked child; else NULL. */
    enum liveness liveness;
    uint64_t seen_alive; /* If it LIVES: when, on its own clock. */
    bool may_be_alive;   /* As the archive shows it. The caller of processes_read sets it. */
    index_array threads; /* Their numbers, ascending. The main one is always there. */
    index_array streams;
};

/* For a process that could not note its ending, the last time that it was known to live, or 0. */
static inline uint64_t ending_time_of(const struct process_header *header) {
    return header->ending != ENDING_UNKNOWN && header->ending_time ? header->ending_time
                                                                   : header->last_alive;
}

/* Whether a log that has been read through was corrupt, or lacked its end. */
bool log_is_damaged(const struct log_reader *reader, const struct logged_process *writer);

typedef ARRAY(struct logged_process) process_list;

/* Lists the processes in the order of their starts. One whose header is not whole is left out, and
 * counted in `unreadable` if it has logs. */
bool processes_read(const char *logs, process_list *processes, size_t *unreadable,
                    struct error *error);
/* Reads its header and its liveness anew. */
void process_check_liveness(struct logged_process *process);
/* Changes whenever one of them writes on, is seen to live on, or is seen to have ended. */
uint64_t processes_fingerprint(const process_list *processes);
void processes_free(process_list *processes);

#endif
