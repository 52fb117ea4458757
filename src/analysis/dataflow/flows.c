#include "analysis/dataflow/flows.h"

#include "filters/quantity.h"

#include <string.h>

bool threshold_parse(const char *text, uint128 total, uint128 *least, struct error *error) {
    static const struct unit percent[] = {{"%", 1, -2}, {NULL, 0, 0}};
    struct quantity quantity;
    *least = 0;
    if (!text || !*text)
        return true;
    const char *unit = quantity_read(text, &quantity);
    unit = unit ? unit + strspn(unit, " ") : NULL;
    bool is_share = unit && *unit == '%';
    if (!unit || !quantity_apply_unit(&quantity, is_share ? percent : size_units, unit))
        return fail(error, "'%s' is no threshold; write one like 64KiB or 1%%", text);
    *least = quantity_times(quantity, is_share ? (uint64_t)SMALLER(total, UINT64_MAX) : 1).up;
    return true;
}

uint128 request_threshold(const struct report_request *request) {
    uint128 total = 0;
    array_each(read, &request_dataflow(request)->reads)
        total += request_holds_rank(request, read->rank) ? read->bytes : 0;
    uint128 least;
    threshold_parse(request->threshold, total, &least, &(struct error){0});
    return least;
}

bool *request_functions(const struct report_request *request) {
    const struct dataflow *dataflow = request_dataflow(request);
    bool takes_all = !is_given(request->subject);
    bool *regions = request_regions(request);
    bool *functions = memory_new(dataflow->functions.count, sizeof *functions);
    for (size_t i = 0; i < dataflow->functions.count; i++) {
        uint32_t region = dataflow->functions.items[i].region;
        functions[i] = takes_all || (region != NONE && regions[region]);
    }
    free(regions);
    return functions;
}

struct target function_target(const struct report_request *request, uint32_t function) {
    uint32_t region = request_dataflow(request)->functions.items[function].region;
    return (struct target){.kind = region == NONE ? TARGET_NONE : TARGET_REGION, .subject = region};
}

static int compare_flows(const void *left, const void *right, void *context) {
    const struct dataflow *dataflow = context;
    const struct flow_function *functions = dataflow->functions.items;
    const struct flow_object *objects = dataflow->objects.items;
    const struct flow *a = left;
    const struct flow *b = right;
    int order = a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(b->bytes, a->bytes);
    order = order ? order : strcmp(functions[a->writer].name, functions[b->writer].name);
    order = order ? order : strcmp(functions[a->reader].name, functions[b->reader].name);
    return order ? order : strcmp(objects[a->object].name, objects[b->object].name);
}

static bool is_repeated(const struct dataflow *dataflow, const struct flow_read *read) {
    return read->earlier_count > 0 &&
           dataflow->earlier_readers.items[read->first_earlier] == read->reader;
}

static flow_list sum_flows(const struct report_request *request) {
    const struct dataflow *dataflow = request_dataflow(request);
    bool *is_wanted = request_functions(request);
    flow_list flows = {0};
    array_each(read, &dataflow->reads) {
        if (!request_holds_rank(request, read->rank) ||
            !(is_wanted[read->writer] || is_wanted[read->reader]))
            continue;
        uint32_t rank = request->group_by == GROUP_BY_RANK ? read->rank : 0;
        const uint32_t identity[] = {rank, read->writer, read->reader, read->object};
        uint64_t key = hash_bytes(identity, sizeof identity, 0);
        struct flow *flow = keyed_at(
            &flows, key, (struct flow){rank, read->writer, read->reader, read->object, 0, 0});
        flow->bytes += read->bytes;
        flow->distinct_bytes += is_repeated(dataflow, read) ? 0 : read->bytes;
    }
    map_free(&flows.places);
    free(is_wanted);
    return flows;
}

flow_list request_flows(const struct report_request *request) {
    flow_list flows = sum_flows(request);
    uint128 least = request_threshold(request);
    size_t kept = 0;
    array_each(flow, &flows)
        if (flow->bytes >= least)
            flows.items[kept++] = *flow;
    flows.count = kept;
    struct dataflow names = *request_dataflow(request);
    if (kept > 1)
        qsort_r(flows.items, kept, sizeof *flows.items, compare_flows, &names);
    return flows;
}
