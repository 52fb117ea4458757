/* Processes that share one piece of work. All members make the same calls here in the same order.
 * Member 0 leads. src/mpi provides a process group of many. */
#ifndef TVIEW_BASE_PROCESS_GROUP_H
#define TVIEW_BASE_PROCESS_GROUP_H

#include "base/array.h"
#include "base/error.h"

struct process_group {
    uint32_t member;
    uint32_t size;
    /* Both have an entry for each member. It takes over what is `sent`. */
    void (*exchange)(const struct process_group *processes, byte_array *sent, byte_array *received);
    /* Replaces the others' bytes by the leader's. */
    void (*broadcast)(const struct process_group *processes, byte_array *bytes);
};

extern const struct process_group single_process;

static inline bool process_group_leads(const struct process_group *processes) {
    return processes->member == 0;
}

/* These two take over their bytes, and return an entry for each member, for member_buffers_free.
 * Only the leader gathers anything. */
byte_array *process_group_exchange(const struct process_group *processes, byte_array *sent);
byte_array *process_group_gather(const struct process_group *processes, byte_array own);
byte_array *member_buffers_new(const struct process_group *processes);
void member_buffers_free(const struct process_group *processes, byte_array *member_buffers);

/* Gives the others the leader's value. */
void process_group_share(const struct process_group *processes, void *value, size_t size);
/* The same for a text, which it takes over. That may be NULL. The caller frees the result. */
char *process_group_share_text(const struct process_group *processes, char *text);

struct process_group_sum {
    uint64_t before; /* Of the members before this one. */
    uint64_t total;
};

struct process_group_sum process_group_add_up(const struct process_group *processes, uint64_t own);

/* Whether all succeeded. If not, all get the error of the first that failed. */
bool process_group_agree(const struct process_group *processes, bool success, struct error *error);

#endif
