/* Which function feeds which, through which memory; and the same per function and per object. */
#include "analysis/dataflow/flows.h"
#include "analysis/owner.h"

#include <string.h>

/* The data flow of one function or object. */
struct usage {
    uint32_t subject;
    const char *name;
    uint128 read;
    uint128 written;
    uint128 taken_in;
    uint128 given_out;
    uint128 size;
    uint128 blocks;
    uint32_t largest_writer; /* Where the viewer goes for an object; or NONE. */
    uint64_t largest_write;
    bool is_wanted;
};

typedef ARRAY(struct usage) usage_list;

static void describe(const struct report_request *request, struct table_schema *schema) {
    schema->if_empty = why_no_flows(request);
    schema->measure = "read_bytes";
    if (request->group_by == GROUP_BY_FUNCTION) {
        schema_add_region(schema, "function", request);
        schema_add(schema, "read_bytes", CELL_BYTES);
        schema_add(schema, "written_bytes", CELL_BYTES);
        schema_add(schema, "in_bytes", CELL_BYTES);
        schema_add(schema, "out_bytes", CELL_BYTES);
    } else if (request->group_by == GROUP_BY_OBJECT) {
        schema_add(schema, "object", CELL_TEXT);
        schema_add(schema, "kind", CELL_TEXT);
        schema_add(schema, "blocks", CELL_COUNT)->spare = true;
        schema_add(schema, "size_bytes", CELL_BYTES);
        schema_add(schema, "read_bytes", CELL_BYTES);
        schema_add(schema, "written_bytes", CELL_BYTES);
    } else {
        owner_describe(request, schema);
        schema_add_region(schema, "writer", request);
        schema_add_region(schema, "reader", request);
        schema_add(schema, "object", CELL_TEXT);
        schema_add(schema, "bytes", CELL_BYTES);
        schema_add(schema, "distinct_bytes", CELL_BYTES);
        schema->measure = "bytes";
    }
}

static void list_flows(const struct report_request *request, struct row_writer *out) {
    const struct dataflow *dataflow = request_dataflow(request);
    flow_list flows = request_flows(request);
    array_each(flow, &flows) {
        owner_start_row(out, flow->rank, function_target(request, flow->reader));
        row_text(out, dataflow->functions.items[flow->writer].name);
        row_text(out, dataflow->functions.items[flow->reader].name);
        row_text(out, dataflow->objects.items[flow->object].name);
        row_number(out, flow->bytes);
        row_number(out, flow->distinct_bytes);
        row_end(out);
    }
    array_free(&flows);
}

static void sum_functions(const struct report_request *request, const bool *is_wanted,
                          struct usage *functions) {
    const struct dataflow *dataflow = request_dataflow(request);
    for (size_t i = 0; i < dataflow->functions.count; i++) {
        functions[i].name = dataflow->functions.items[i].name;
        functions[i].is_wanted = is_wanted[i];
    }
    array_each(write, &dataflow->writes)
        functions[write->writer].written +=
            request_holds_rank(request, write->rank) ? write->bytes : 0;
    array_each(read, &dataflow->reads) {
        if (!request_holds_rank(request, read->rank))
            continue;
        functions[read->reader].read += read->bytes;
        if (read->writer != read->reader) {
            functions[read->reader].taken_in += read->bytes;
            functions[read->writer].given_out += read->bytes;
        }
    }
}

/* With a subject, only the accesses of its functions. */
static void sum_objects(const struct report_request *request, const bool *is_wanted,
                        struct usage *objects) {
    const struct dataflow *dataflow = request_dataflow(request);
    for (size_t i = 0; i < dataflow->objects.count; i++) {
        objects[i].name = dataflow->objects.items[i].name;
        objects[i].is_wanted = true;
    }
    array_each(size, &dataflow->sizes) {
        if (request_holds_rank(request, size->rank)) {
            objects[size->object].size += size->bytes;
            objects[size->object].blocks += size->blocks;
        }
    }
    array_each(read, &dataflow->reads)
        if (request_holds_rank(request, read->rank) && is_wanted[read->reader])
            objects[read->object].read += read->bytes;
    array_each(write, &dataflow->writes) {
        struct usage *object = &objects[write->object];
        if (!request_holds_rank(request, write->rank) || !is_wanted[write->writer])
            continue;
        object->written += write->bytes;
        if (write->bytes > object->largest_write) {
            object->largest_write = write->bytes;
            object->largest_writer = write->writer;
        }
    }
}

static uint128 weight_of(const struct usage *usage) {
    return LARGER(usage->read + usage->written, usage->given_out);
}

static int compare_usage(const void *left, const void *right) {
    int order = COMPARE(weight_of(right), weight_of(left));
    return order ? order
                 : strcmp(((const struct usage *)left)->name, ((const struct usage *)right)->name);
}

static usage_list sum_usage(const struct report_request *request) {
    const struct dataflow *dataflow = request_dataflow(request);
    bool by_function = request->group_by == GROUP_BY_FUNCTION;
    usage_list list = {0};
    while (list.count < (by_function ? dataflow->functions.count : dataflow->objects.count))
        array_push(&list, (struct usage){(uint32_t)list.count, .largest_writer = NONE});
    if (list.count == 0)
        return list;
    bool *is_wanted = request_functions(request);
    (by_function ? sum_functions : sum_objects)(request, is_wanted, list.items);
    free(is_wanted);
    uint128 least = request_threshold(request);
    size_t kept = 0;
    array_each(usage, &list)
        if (usage->is_wanted && weight_of(usage) >= LARGER(least, 1))
            list.items[kept++] = *usage;
    list.count = kept;
    array_sort(&list, compare_usage);
    return list;
}

static void fill_function(const struct report_request *request, const struct usage *function,
                          struct row_writer *out) {
    row_start(out, function_target(request, function->subject));
    row_text(out, function->name);
    row_number(out, function->read);
    row_number(out, function->written);
    row_number(out, function->taken_in);
    row_number(out, function->given_out);
}

static void fill_object(const struct report_request *request, const struct usage *object,
                        struct row_writer *out) {
    enum object_kind kind = request_dataflow(request)->objects.items[object->subject].kind;
    bool has_size = kind == KIND_HEAP || kind == KIND_GLOBAL;
    row_start(out, object->largest_writer == NONE
                       ? (struct target){0}
                       : function_target(request, object->largest_writer));
    row_text(out, object->name);
    row_text(out, object_kind_names[kind]);
    row_number(out, object->blocks)->absent = !has_size;
    row_number(out, object->size)->absent = !has_size;
    row_number(out, object->read);
    row_number(out, object->written);
}

static void run(const struct report_request *request, struct row_writer *out) {
    if (request->group_by != GROUP_BY_FUNCTION && request->group_by != GROUP_BY_OBJECT) {
        list_flows(request, out);
        return;
    }
    usage_list list = sum_usage(request);
    array_each(usage, &list) {
        (request->group_by == GROUP_BY_FUNCTION ? fill_function : fill_object)(request, usage, out);
        row_end(out);
    }
    array_free(&list);
}

const struct report dataflow_report = {
    .name = "dataflow",
    .summary = "Which function feeds which, through which memory",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_RANK) | GROUP_BY_BIT(GROUP_BY_FUNCTION) |
                 GROUP_BY_BIT(GROUP_BY_OBJECT),
    .takes_subject = true,
    .takes_threshold = true,
    .check = check_region_subject,
    .print_dot = print_flow_graph,
    .add_notes = add_flow_notes,
    .add_warnings = add_flow_warnings,
};
