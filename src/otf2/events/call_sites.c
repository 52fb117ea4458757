#include "otf2/events/call_sites.h"

#include "otf2/archive/contents.h"
#include "otf2/events/record.h"

#include <otf2/otf2.h>
#include <string.h>

bool has_call_sites(const struct archive *archive) {
    return archive->catalog.source_lines.count > 0 || archive->names_callers;
}

struct call_site read_call_site(const struct batch *batch, const struct event *event) {
    const struct catalog *catalog = &batch->translation->archive->catalog;
    const struct map *terms = &batch->translation->archive->attribute_terms;
    struct call_site site = {0};
    struct record record = {0};
    if (event->attributes && record_decode(&record, batch, event)) {
        array_each(attribute, &record.attributes) {
            uint32_t id = (uint32_t)attribute->value;
            uint32_t term =
                attribute->type == OTF2_TYPE_STRING ? map_index(terms, attribute->id) : NONE;
            if (term == TERM_CALLER) {
                site.caller = catalog_string(catalog, id);
                site.id = site.id ? site.id : 2 * id + 2;
            } else if (term == TERM_CALL_OFFSET) {
                site.offset = catalog_string(catalog, id);
                site.id = site.file ? site.id : 2 * id + 2;
            } else if (attribute->type == OTF2_TYPE_SOURCE_CODE_LOCATION &&
                       catalog_source_line(catalog, id, &site.file, &site.line)) {
                site.id = 2 * id + 1;
            }
        }
    }
    record_free(&record);
    return site;
}

struct call_site line_of_context(const struct archive *archive, uint32_t context) {
    uint32_t id = archive->definitions.contexts.items[context].source;
    struct call_site site = {.id = 2 * id + 1};
    if (!catalog_source_line(&archive->catalog, id, &site.file, &site.line))
        site.offset = catalog_source_offset(&archive->catalog, id);
    return site.file || site.offset ? site : (struct call_site){0};
}

/* Where tview 0.1 had no line it wrote no offset either, and named the nearest symbol before the
 * call. In a stripped program, that may be another function. */
static bool is_nearest_symbol(struct call_site site) {
    return !site.offset && !strstr(site.caller, "+0x");
}

void name_site(struct call_site site, buffer *text) {
    if (site.file)
        say_site_line(site, text);
    else if (site.offset)
        buffer_add(text, site.offset);
    else if (site.caller)
        buffer_format(text, "%s%s", is_nearest_symbol(site) ? "near " : "", site.caller);
}

void say_site_line(struct call_site site, buffer *text) {
    if (site.file)
        buffer_format(text, "%s:%u", site.file, site.line);
}

void say_site(struct call_site site, buffer *text) {
    if (site.file)
        buffer_format(text, " at %s:%u", basename(site.file), site.line);
    else if (site.caller)
        buffer_format(text, " %s %s", is_nearest_symbol(site) ? "near" : "in", site.caller);
}
