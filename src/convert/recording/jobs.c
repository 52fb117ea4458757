#include "convert/recording/jobs.h"

#include "convert/core/steps.h"

#include <string.h>

/* A rank without logs gets files too, so a corrupt header must not make millions of them. */
enum { MOST_RANKS = 1 << 24, MOST_RANKS_PER_PROCESS = 1024 };

typedef ARRAY(const struct logged_process *) job;
typedef ARRAY(job) job_list;

static bool has_room_for(const job *members, const struct process_header *header) {
    const struct logged_process *any = NULL;
    for (size_t i = 0; i < members->count && !any; i++)
        any = members->items[i];
    return any && strcmp(any->header.job, header->job) == 0 &&
           ((size_t)header->rank >= members->count || !members->items[header->rank]);
}

/* A rank that comes twice belongs to another job. */
static void add_rank(job_list *jobs, const struct logged_process *process, size_t most) {
    const struct process_header *header = &process->header;
    size_t number = 0;
    while (number < jobs->count && !has_room_for(&jobs->items[number], header))
        number++;
    if (number == jobs->count)
        array_push(jobs, (job){0});
    job *members = &jobs->items[number];
    while (members->count <= (size_t)header->rank ||
           members->count < SMALLER((size_t)LARGER(header->size, 0), most))
        array_push(members, NULL);
    members->items[header->rank] = process;
}

static int compare_launch_ranks(const void *left, const void *right) {
    const struct logged_process *a = *(const struct logged_process *const *)left;
    const struct logged_process *b = *(const struct logged_process *const *)right;
    return a->header.rank != b->header.rank ? COMPARE(a->header.rank, b->header.rank)
                                            : COMPARE(a, b);
}

/* Processes without MPI make one more job, in which the launcher's ranks give the order. */
static job_list sort_into_jobs(process_list *processes, buffer *notes) {
    job_list jobs = {0};
    job others = {0};
    array_each(process, processes) {
        struct process_header *header = &process->header;
        size_t most = header->inverted_size == ~header->size && header->rank < header->size
                          ? MOST_RANKS
                          : SMALLER(processes->count * MOST_RANKS_PER_PROCESS, MOST_RANKS);
        if (header->uses_mpi && header->rank < 0)
            header->rank = 0;
        if (header->uses_mpi && (size_t)header->rank < most)
            add_rank(&jobs, process, most);
        else
            array_push(&others, process);
    }
    for (size_t number = 2; number <= jobs.count; number++)
        buffer_format(notes, "MPI job %zu has an archive of its own, in the folder job-%zu\n",
                      number, number);
    if (others.count > 0 && jobs.count > 0)
        buffer_format(notes,
                      "the processes outside MPI jobs have an archive in the folder job-%zu\n",
                      jobs.count + 1);
    array_sort(&others, compare_launch_ranks);
    if (others.count > 0)
        array_push(&jobs, others);
    return jobs;
}

static uint32_t count_missing_children(const process_list *processes) {
    int64_t missing = 0;
    array_each(process, processes)
        missing += (int64_t)process->header.spawned - (process->header.is_spawned != 0);
    return (uint32_t)CLAMP(missing, 0, MOST_RANKS);
}

bool convert_jobs(process_list *processes, const char *folder, struct conversion_report *report,
                  struct error *error) {
    job_list jobs = sort_into_jobs(processes, report->notes);
    bool success = true;
    for (size_t i = 0; i < jobs.count; i++) {
        report->job = jobs.count > 1 ? i + 1 : 0;
        report->missing_children = i == 0 ? count_missing_children(processes) : 0;
        char *own = i == 0 ? string_copy(folder) : string_format("%s/job-%zu", folder, i + 1);
        success =
            success && convert_job(jobs.items[i].items, jobs.items[i].count, own, report, error);
        free(own);
        array_free(&jobs.items[i]);
    }
    array_free(&jobs);
    return success;
}
