/* The global definitions of an archive that is being written: the source's, mended, and the few
 * that the new events need. Safe for threads. Private to src/otf2. */
#ifndef TVIEW_OTF2_WRITE_COPIED_DEFINITIONS_H
#define TVIEW_OTF2_WRITE_COPIED_DEFINITIONS_H

#include "otf2/write/brackets.h"
#include "otf2/write/renumber.h"

#include <pthread.h>

struct copied_definitions {
    definition_list list;
    uint64_t source_size; /* In bytes. */
    struct numbering numbering;
    uint32_t *region_ids; /* By our region: the first that has its name. */
    uint32_t placeholder; /* The id of the region that takes the place of undefined ones. */

    pthread_mutex_t lock; /* For the rest, and for adding to the list. */
    bool placeholder_defined;
    struct map contexts; /* By parent and region. */
    struct map open_handles;
};

/* Fills a zeroed struct. Free it whatever the result. */
bool copied_definitions_read(struct copied_definitions *copy, const struct archive *source,
                             OTF2_Reader *reader, struct error *error);
void copied_definitions_free(struct copied_definitions *copy);

/* These two give ids of the new archive, and define what is missing. `region` is one of ours. */
uint32_t copied_region(struct copied_definitions *copy, uint32_t region);
uint32_t copied_context(struct copied_definitions *copy, uint32_t parent, uint32_t region);

/* Defines a handle of the source as one that was created before the trace began. */
void copied_handle_is_open(struct copied_definitions *copy, struct handle_state state);

/* See otf2/archive/cut_notes.h. */
void copied_definitions_add_note(struct copied_definitions *copy, uint64_t location,
                                 const char *name, const char *text);

/* The least that holds every definition. */
uint64_t copied_definitions_chunk_size(const struct copied_definitions *copy);

/* `events` is by lane, and `span` runs from the first event to the last; without it, the stated
 * one stays. */
OTF2_ErrorCode copied_definitions_write(struct copied_definitions *copy,
                                        const struct archive *source, const uint64_t *events,
                                        const struct range *span, OTF2_GlobalDefWriter *writer);

#endif
