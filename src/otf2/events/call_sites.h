/* Where in the source a call was made, as attributes of its enter give it. */
#ifndef TVIEW_OTF2_EVENTS_CALL_SITES_H
#define TVIEW_OTF2_EVENTS_CALL_SITES_H

#include "base/buffer.h"
#include "otf2/events/cursor.h"

/* Fields are NULL or 0 where the trace does not say. The texts belong to the archive. */
struct call_site {
    const char *caller;
    const char *offset; /* MODULE+0xOFFSET, where there is no line. */
    const char *file;
    uint32_t line;
    uint32_t id; /* Equal for equal sites of one archive; 0 without a site. */
};

/* Whether any call of the trace can have a site. */
bool has_call_sites(const struct archive *archive);
struct call_site read_call_site(const struct batch *batch, const struct event *event);
/* The line, or else the offset, at which a frame of a sampled stack stands. */
struct call_site line_of_context(const struct archive *archive, uint32_t context);

/* Appends all that tells it from other sites: "FILE:LINE", or else "MODULE+0xOFFSET". */
void name_site(struct call_site site, buffer *text);
/* Appends "FILE:LINE", if there is a line. */
void say_site_line(struct call_site site, buffer *text);
/* Appends " at FILE:LINE", or failing that " in CALLER", with the file's folders left out. */
void say_site(struct call_site site, buffer *text);

#endif
