/* The notes that tools such as Vampir and otf2-marker keep beside a trace, in NAME.marker. */
#ifndef TVIEW_OTF2_ARCHIVE_MARKERS_H
#define TVIEW_OTF2_ARCHIVE_MARKERS_H

#include "otf2/archive/archive.h"

struct marker {
    ticks time;
    ticks duration;
    char *text;
    uint32_t kind; /* The rest is as OTF2 has it. */
    uint8_t scope;
    uint64_t scope_id;
    uint32_t lane; /* The lane whose clock it follows; NONE unless scoped to a lane or rank. */
};

typedef ARRAY(struct marker) marker_list;

/* Fills an empty list, in time order. A trace without the file has no markers. */
bool markers_read(const struct archive *archive, marker_list *markers, struct error *error);
void markers_free(marker_list *markers);

struct marker_kind {
    uint32_t id;
    char *group;
    char *category;
    uint8_t severity;
};

/* The whole content of a marker file, in file order. */
struct marker_file {
    ARRAY(struct marker_kind) kinds;
    marker_list markers;
};

/* Fills a zeroed marker_file. A failure leaves it empty. */
bool marker_file_read(const struct archive *archive, struct marker_file *file, struct error *error);
void marker_file_free(struct marker_file *file);

#endif
