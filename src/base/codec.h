/* Packs values and arrays as they lie in memory, for a reader built from the same source. One
 * function describes a layout, and serves to measure, to write and to read it. What is
 * packed must have no padding, or stale memory would reach the file; hence the fields `unused`. */
#ifndef TVIEW_BASE_CODEC_H
#define TVIEW_BASE_CODEC_H

#include "base/array.h"

enum codec_mode { CODEC_MEASURES, CODEC_WRITES, CODEC_READS };

struct codec {
    enum codec_mode mode;
    byte_array bytes; /* Writing appends to them; reading borrows them. */
    size_t offset;
    bool failed; /* Reading has passed the end, and from there on gives zeros. */
};

/* The bytes must be aligned as malloc aligns. */
static inline struct codec codec_reading(byte_array bytes) {
    return (struct codec){.mode = CODEC_READS, .bytes = bytes};
}

void code_bytes(struct codec *codec, void *value, size_t size);
/* Returns the items. Those that were read lie in the codec's bytes. */
void *code_items(struct codec *codec, void *items, size_t *count, size_t item_size);
/* Like code_items, for a text that may be NULL. */
char *code_text(struct codec *codec, char *text);
void code_padding(struct codec *codec, size_t alignment);

#define code_value(codec, value) code_bytes(codec, value, sizeof *(value))
#define code_array(codec, array)                                                                   \
    ((array)->items = code_items(codec, (array)->items, &(array)->count, sizeof *(array)->items))

#endif
