/* A GPU unit is what a row of a GPU report is about: one stream, or with `--by device` all streams
 * of a device. */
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

/* The units of the selected ranks, in the order of their lanes. The caller frees them. */
gpu_units request_gpu_units(const struct report_request *request);

void gpu_unit_describe(const struct report_request *request, struct table_schema *schema);
/* Starts a row with the cells that name the unit, and gives the target the unit's lanes. */
void gpu_unit_start_row(struct row_writer *out, struct gpu_unit unit, struct target target);

#endif
