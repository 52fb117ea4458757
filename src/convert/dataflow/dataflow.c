/* Writes each process's totals into the archive's definitions. */
#include "convert/dataflow/dataflow.h"

#include "otf2/definitions/dataflow_rows.h"
#include "record/dataflow_records.h"

#include <inttypes.h>

struct rows {
    struct conversion *conversion;
    OTF2_LocationGroupRef group;
    size_t count;
    buffer text; /* Of the next. */
};

static void end_row(struct rows *rows) {
    struct conversion *conversion = rows->conversion;
    char *name = string_format(DATAFLOW_PROPERTY "%zu", rows->count++);
    OTF2_StringRef key = define_string(conversion->writer, name);
    OTF2_AttributeValue value = {.stringRef =
                                     define_string(conversion->writer, buffer_text(&rows->text))};
    check_written(conversion->writer,
                  OTF2_GlobalDefWriter_WriteLocationGroupProperty(
                      conversion->writer->definitions, rows->group, key, OTF2_TYPE_STRING, value));
    buffer_clear(&rows->text);
    free(name);
}

static void write_names(struct rows *rows, const struct dataflow *flow) {
    for (size_t i = 0; i < flow->functions.count; i++) {
        buffer_format(&rows->text, "function %zu %s", i, flow->functions.items[i].name);
        end_row(rows);
    }
    for (size_t i = 0; i < flow->objects.count; i++) {
        const struct flow_object *object = &flow->objects.items[i];
        buffer_format(&rows->text, "object %zu %s %" PRIu64 " %" PRIu64 " %s", i,
                      object_kind_names[object->kind], flow->sizes.items[i].bytes,
                      flow->sizes.items[i].blocks, object->name);
        end_row(rows);
    }
}

static void write_rows(struct rows *rows, const struct dataflow *flow) {
    buffer_format(&rows->text, "version %d", DATAFLOW_VERSION);
    end_row(rows);
    for (size_t remark = 0; remark < FLOW_REMARKS; remark++) {
        if (flow->remarks[remark]) {
            buffer_format(&rows->text, "remark %s", flow_remark_names[remark]);
            end_row(rows);
        }
    }
    write_names(rows, flow);
    array_each(write, &flow->writes) {
        buffer_format(&rows->text, "write %" PRIu32 " %" PRIu32 " %" PRIu64, write->writer,
                      write->object, write->bytes);
        end_row(rows);
    }
    array_each(read, &flow->reads) {
        buffer_format(&rows->text, "read %" PRIu32 " %" PRIu32 " %" PRIu32 " %" PRIu64,
                      read->writer, read->reader, read->object, read->bytes);
        for (uint32_t i = 0; i < read->earlier_count; i++)
            buffer_format(&rows->text, " %" PRIu32,
                          flow->earlier_readers.items[read->first_earlier + i]);
        end_row(rows);
    }
}

static void finish(void *state, struct conversion *conversion) {
    (void)state;
    bool is_thinned = false;
    bool is_damaged = false;
    array_each(process, &conversion->processes) {
        struct dataflow flow = {0};
        struct rows rows = {.conversion = conversion, .group = process->number};
        if (process->logged)
            read_flow_logs(conversion, process, &flow);
        if (flow.is_present)
            write_rows(&rows, &flow);
        is_thinned |= flow.remarks[REMARK_THINNED];
        is_damaged |= flow.remarks[REMARK_DAMAGED];
        array_free(&rows.text);
        dataflow_free(&flow);
    }
    if (is_damaged)
        buffer_add(conversion->warnings,
                   "a log of data flow is cut or corrupt, so its totals are too low\n");
    if (is_thinned)
        buffer_format(conversion->warnings,
                      "the timeline and the profile have only the first calls of short functions, "
                      "%d or more each; their data flow is complete\n",
                      CALLS_BEFORE_THINNING);
}

const struct converter_part dataflow_part = {.finish = finish};
