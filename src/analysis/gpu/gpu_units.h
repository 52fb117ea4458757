/* For reports whose rows are about a stream or, when split by device, about all of a device's. */
#ifndef TVIEW_ANALYSIS_GPU_GPU_UNITS_H
#define TVIEW_ANALYSIS_GPU_GPU_UNITS_H

#include "analysis/report.h"

struct gpu_unit {
    uint32_t first_lane;
    uint32_t lane_count;
};

typedef ARRAY(struct gpu_unit) gpu_units;

static inline bool gpu_unit_holds(struct gpu_unit unit, uint32_t lane) {
    return lane >= unit.first_lane && lane - unit.first_lane < unit.lane_count;
}

/* Those of the selected ranks, in the order of their lanes. The caller frees them. */
gpu_units request_gpu_units(const struct report_request *request);

void gpu_unit_describe(const struct report_request *request, struct table_schema *schema);
/* Starts a row with those cells, and gives the target the unit's lanes. */
void gpu_unit_start_row(struct row_writer *out, struct gpu_unit unit, struct target target);

#endif
