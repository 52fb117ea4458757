#include "analysis/gpu/gpu_units.h"

gpu_units request_gpu_units(const struct report_request *request) {
    gpu_units units = {0};
    array_each(device, &request->trace->definitions->devices) {
        uint32_t size = request->group_by == GROUP_BY_DEVICE ? device->lane_count : 1;
        if (!request_holds_lane(request, device->first_lane))
            continue;
        for (uint32_t i = 0; i < device->lane_count; i += size)
            array_push(&units, (struct gpu_unit){device->first_lane + i, size});
    }
    return units;
}

void gpu_unit_describe(const struct report_request *request, struct table_schema *schema) {
    bool by_device = request->group_by == GROUP_BY_DEVICE;
    schema_add(schema, "rank", CELL_ID);
    if (!by_device)
        schema_add(schema, "lane", CELL_ID)->for_scripts = true;
    schema_add(schema, "device", CELL_TEXT)->for_scripts = !by_device;
    if (by_device)
        schema_add(schema, "streams", CELL_COUNT)->spare = true;
    else
        schema_add(schema, "stream", CELL_TEXT);
}

void gpu_unit_start_row(struct row_writer *out, struct gpu_unit unit, struct target target) {
    const struct definitions *definitions = out->request->trace->definitions;
    const struct lane *lane = &definitions->lanes.items[unit.first_lane];
    bool by_device = out->request->group_by == GROUP_BY_DEVICE;
    target.first_lane = unit.first_lane;
    target.lane_count = unit.lane_count;
    row_start(out, target);
    row_number(out, lane->rank);
    if (!by_device)
        row_number(out, lane->location);
    row_text(out, definitions->devices.items[lane->device].name);
    if (by_device)
        row_number(out, unit.lane_count);
    else
        row_text(out, lane->name);
}
