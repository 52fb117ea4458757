/* What a cut says about its source that its own records cannot show. A note is a location's
 * property with a text. Nothing in it is trusted. */
#ifndef TVIEW_OTF2_ARCHIVE_CUT_NOTES_H
#define TVIEW_OTF2_ARCHIVE_CUT_NOTES_H

#include "otf2/archive/archive.h"

#define CUT_NOTE_PREFIX "TVIEW::CUT::"
/* Of a lane; see index/tree/inherited_damage.h. */
#define DAMAGE_NOTE CUT_NOTE_PREFIX "DAMAGE"
/* The same from the recorder, of its own losses. */
#define RECORDED_DAMAGE_NOTE "TVIEW::DAMAGE"
/* Of the trace, and of a rank; see load/clocks/inherited_clocks.h. */
#define CLOCKS_NOTE CUT_NOTE_PREFIX "CLOCKS"
#define SHIFT_NOTE CUT_NOTE_PREFIX "CLOCK_SHIFT"
/* Of the trace: its calls were written from its source's stacks, so none needs mending. */
#define MENDED_NOTE CUT_NOTE_PREFIX "MENDED"
/* Of the trace; see analysis/hang/standstill.h. */
#define KILL_NOTE CUT_NOTE_PREFIX "KILL"

/* One about a rank or the trace belongs to its first lane. */
struct cut_note {
    uint32_t lane;
    const char *text; /* The archive's. */
};

typedef ARRAY(struct cut_note) cut_note_list;

/* Those of one name. The caller frees the list. */
cut_note_list cut_notes_named(const struct archive *archive, const char *name);
bool has_cut_note(const struct archive *archive, const char *name);

/* Reads numbers, each followed by a blank or the text's end. Returns the rest, or NULL if there
 * are too few. A negative one is given as its two's complement. */
const char *cut_note_numbers(const char *text, uint64_t *numbers, size_t count);

#endif
