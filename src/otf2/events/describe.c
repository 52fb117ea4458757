#include "otf2/events/describe.h"

#include "otf2/archive/contents.h"
#include "otf2/events/layouts.h"
#include "otf2/events/record.h"

#include <inttypes.h>
#include <otf2/otf2.h>

static void add_name(const struct catalog *catalog, const struct map *names, uint64_t id,
                     buffer *text) {
    const char *name = catalog_string(catalog, map_index(names, id));
    buffer_format(text, "%s%s = ", text->count ? ", " : "", *name ? name : "(unnamed)");
}

static void add_real(uint8_t type, uint64_t bits, buffer *text) {
    double wide = 0;
    float narrow = 0;
    uint32_t low_bits = (uint32_t)bits;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &low_bits, sizeof narrow);
    buffer_format(text, "%g", type == OTF2_TYPE_FLOAT ? (double)narrow : wide);
}

static void add_value(const struct archive *archive, uint8_t type, uint64_t bits, buffer *text) {
    uint32_t region = map_index(&archive->region_by_id, bits);
    const char *file = NULL;
    uint32_t line = 0;
    if (type == OTF2_TYPE_SOURCE_CODE_LOCATION &&
        catalog_source_line(&archive->catalog, (uint32_t)bits, &file, &line))
        buffer_format(text, "%s:%u", file, line);
    else if (type == OTF2_TYPE_STRING)
        buffer_format(text, "\"%s\"", catalog_string(&archive->catalog, (uint32_t)bits));
    else if (type == OTF2_TYPE_REGION && region != NONE)
        buffer_add(text, archive->definitions.regions.items[region].name);
    else if (type == OTF2_TYPE_FLOAT || type == OTF2_TYPE_DOUBLE)
        add_real(type, bits, text);
    else if (type == OTF2_TYPE_INT8)
        buffer_format(text, "%d", (int8_t)bits);
    else if (type == OTF2_TYPE_INT16)
        buffer_format(text, "%d", (int16_t)bits);
    else if (type == OTF2_TYPE_INT32)
        buffer_format(text, "%" PRId32, (int32_t)bits);
    else if (type == OTF2_TYPE_INT64)
        buffer_format(text, "%" PRId64, (int64_t)bits);
    else
        buffer_format(text, "%" PRIu64, bits);
}

void describe_attributes(const struct batch *batch, const struct event *event, buffer *text) {
    const struct archive *archive = batch->translation->archive;
    struct record record = {0};
    if (event->attributes && record_decode(&record, batch, event)) {
        array_each(attribute, &record.attributes) {
            add_name(&archive->catalog, &archive->catalog.attribute_names, attribute->id, text);
            add_value(archive, attribute->type, attribute->value, text);
        }
    }
    record_free(&record);
}

void describe_parameter(const struct batch *batch, const struct event *event, buffer *text) {
    const struct archive *archive = batch->translation->archive;
    uint8_t id = event_record_id(batch, event);
    struct record record = {0};
    if (id >= RECORD_PARAMETER_STRING && id <= RECORD_PARAMETER_UNSIGNED &&
        record_decode(&record, batch, event)) {
        uint8_t type = id == RECORD_PARAMETER_STRING ? OTF2_TYPE_STRING
                       : id == RECORD_PARAMETER_INT  ? OTF2_TYPE_INT64
                                                     : OTF2_TYPE_UINT64;
        add_name(&archive->catalog, &archive->catalog.parameter_names, record.fields.items[0],
                 text);
        add_value(archive, type, record.fields.items[1], text);
    }
    record_free(&record);
}
