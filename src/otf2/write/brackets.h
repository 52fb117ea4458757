/* Which records belong together, such as a fork and its join, and how to make the missing one. */
#ifndef TVIEW_OTF2_WRITE_BRACKETS_H
#define TVIEW_OTF2_WRITE_BRACKETS_H

#include "otf2/events/record.h"

enum bracket_sort {
    BRACKET_NONE,
    BRACKET_OPERATION,  /* Makes sense only whole: a read, a put, a held lock. */
    BRACKET_COLLECTIVE, /* The same, and on all of its members. */
    BRACKET_STATE,      /* Can be begun and ended at any time: a team, a program. */
    BRACKET_RESOURCE,   /* Must be created before its use, and may be left open: a file handle. */
    BRACKET_REQUEST_TEST,
};

enum bracket_role {
    BRACKET_OPENS,
    BRACKET_CONTINUES,
    BRACKET_CLOSES,
    BRACKET_FOLLOWS, /* May come after the close, or take its place. */
};

struct bracket {
    uint8_t sort;
    uint8_t role;
    uint8_t opener;     /* The id of a record that opens it, as the name of the family. */
    uint8_t key_fields; /* A bit for each field that tells it from others of the family. */
    bool per_lane;      /* Otherwise the threads of a process share it. */
    bool nests;         /* Each open needs its own close. */
};

const struct bracket *bracket_of(const struct batch *batch, const struct event *event);
/* Equal for the records of one bracket within a process. */
uint64_t bracket_key(const struct record *record, uint32_t lane);
uint64_t collective_request_key(uint64_t request);
/* Whether a collective's closing record is one on an RMA window, and then which. */
bool record_window(const struct record *record, uint32_t *window);

/* A fork or a join, or a begin or an end in a team. */
bool record_is_about_team(const struct record *record);
bool record_posts_receive(const struct record *record);
bool event_is_sample(const struct batch *batch, const struct event *event);
bool event_is_parameter(const struct batch *batch, const struct event *event);

/* Each returns a record that the caller frees. */
struct record record_reopening(const struct record *opener);
/* Of a state, or of a transfer. */
struct record record_closing(const struct record *opener);
struct record record_receive_request(uint64_t request);
/* The MpiSend of the same message as an MpiSend or an MpiIsend. */
struct record record_blocking_send(const struct record *send);
struct record record_send_complete(uint64_t request);
/* The MpiIrecv of a message that a probe claimed. */
struct record record_probed_receive(const struct record *probe, uint64_t bytes, uint64_t request);

#endif
