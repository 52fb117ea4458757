#include "otf2/archive/cut_notes.h"

#include "otf2/archive/contents.h"

#include <string.h>

cut_note_list cut_notes_named(const struct archive *archive, const char *name) {
    const struct catalog *catalog = &archive->catalog;
    cut_note_list notes = {0};
    array_each(property, &catalog->location_properties) {
        uint32_t lane = map_index(&archive->lane_by_location, property->owner);
        if (lane != NONE && strcmp(catalog_string(catalog, property->name), name) == 0)
            array_push(&notes, (struct cut_note){lane, catalog_string(catalog, property->value)});
    }
    return notes;
}

bool has_cut_note(const struct archive *archive, const char *name) {
    cut_note_list notes = cut_notes_named(archive, name);
    bool has_any = notes.count > 0;
    array_free(&notes);
    return has_any;
}

const char *cut_note_numbers(const char *text, uint64_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char *rest = NULL;
        numbers[i] = strtoull(text, &rest, 10);
        if (rest == text || (*rest != ' ' && *rest != '\0'))
            return NULL;
        text = rest + (*rest == ' ');
    }
    return text;
}
