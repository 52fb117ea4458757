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
            if (attribute->type == OTF2_TYPE_STRING &&
                map_index(terms, attribute->id) == TERM_CALLER) {
                site.caller = catalog_string(catalog, id);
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

void say_site_line(struct call_site site, buffer *text) {
    if (site.file)
        buffer_format(text, "%s:%u", site.file, site.line);
}

void say_site(struct call_site site, buffer *text) {
    if (site.file)
        buffer_format(text, " at %s:%u", basename(site.file), site.line);
    else if (site.caller)
        buffer_format(text, " in %s", site.caller);
}
