#include "analysis/owner.h"

#include "report/lanes.h"

uint32_t owner_of_lane(const struct report_request *request, uint32_t lane) {
    const struct definitions *definitions = request->trace->definitions;
    switch (request->group_by) {
    case GROUP_BY_LANE:
        return lane;
    case GROUP_BY_RANK:
        return rank_of(definitions, lane);
    case GROUP_BY_NODE:
        return process_of(definitions, lane)->node;
    default:
        return 0;
    }
}

void owner_describe(const struct report_request *request, struct table_schema *schema) {
    if (request->group_by == GROUP_BY_NODE)
        schema_add(schema, "node", CELL_TEXT);
    if (request->group_by == GROUP_BY_RANK || request->group_by == GROUP_BY_LANE)
        schema_add(schema, "rank", CELL_ID);
    if (request->group_by == GROUP_BY_LANE)
        schema_add(schema, "lane", CELL_ID);
}

void owner_start_row(struct row_writer *out, uint32_t owner, struct target target) {
    const struct definitions *definitions = out->request->trace->definitions;
    struct target lanes = target;
    row_start(out, target);
    if (out->request->group_by == GROUP_BY_NODE) {
        row_text(out, definitions->nodes.items[owner]);
        out->row.target.node = owner + 1;
    } else if (out->request->group_by == GROUP_BY_RANK) {
        row_number(out, owner);
        lanes = lanes_target(definitions->ranks.items[owner].first_lane,
                             definitions->ranks.items[owner].lane_count);
    } else if (out->request->group_by == GROUP_BY_LANE) {
        row_rank_of(out, owner);
        row_lane_id(out, owner);
        lanes = lanes_target(owner, 1);
    }
    if (target.lane_count == 0) {
        out->row.target.first_lane = lanes.first_lane;
        out->row.target.lane_count = lanes.lane_count;
    }
}
