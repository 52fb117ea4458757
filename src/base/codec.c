#include "base/codec.h"

#include <string.h>

/* Returns the place of the next `size` bytes, or NULL if the codec only measures or has failed. */
static uint8_t *advance(struct codec *codec, size_t size) {
    if (codec->mode == CODEC_READS)
        codec->failed |= size > codec->bytes.count - codec->offset;
    if (codec->failed || size == 0)
        return NULL;
    codec->offset += size;
    if (codec->mode == CODEC_MEASURES)
        return NULL;
    if (codec->mode == CODEC_WRITES) {
        array_reserve(&codec->bytes, codec->offset);
        codec->bytes.count = codec->offset;
    }
    return codec->bytes.items + codec->offset - size;
}

void code_bytes(struct codec *codec, void *value, size_t size) {
    uint8_t *place = advance(codec, size);
    if (codec->failed)
        memset(value, 0, size);
    else if (place && codec->mode == CODEC_READS)
        memcpy(value, place, size);
    else if (place)
        memcpy(place, value, size);
}

void code_padding(struct codec *codec, size_t alignment) {
    size_t size = (alignment - codec->offset % alignment) % alignment;
    uint8_t *place = advance(codec, size);
    if (place && codec->mode == CODEC_WRITES)
        memset(place, 0, size);
}

void *code_items(struct codec *codec, void *items, size_t *count, size_t item_size) {
    code_value(codec, count);
    if (*count > 0)
        code_padding(codec, _Alignof(max_align_t));
    size_t size = 0;
    codec->failed |= __builtin_mul_overflow(*count, item_size, &size);
    uint8_t *place = advance(codec, size);
    if (codec->mode == CODEC_READS) {
        *count = place ? *count : 0;
        return place;
    }
    if (place && items)
        memcpy(place, items, size);
    return items;
}

char *code_text(struct codec *codec, char *text) {
    size_t size = text && codec->mode != CODEC_READS ? strlen(text) + 1 : 0;
    text = code_items(codec, text, &size, 1);
    codec->failed |= size > 0 && text[size - 1] != '\0';
    return codec->failed ? NULL : text;
}
