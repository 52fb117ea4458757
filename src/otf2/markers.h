/* The notes that tools such as Vampir and otf2-marker keep beside a trace, in NAME.marker. */
#ifndef TVIEW_OTF2_MARKERS_H
#define TVIEW_OTF2_MARKERS_H

#include "otf2/archive.h"

struct marker {
    ticks time;
    ticks duration;
    char *text;
};

typedef ARRAY(struct marker) marker_list;

/* Fills an empty list, in time order. A trace without the file has no markers. */
bool markers_read(const struct archive *archive, marker_list *markers, struct error *error);
void markers_free(marker_list *markers);

#endif
