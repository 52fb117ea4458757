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

void owner_start_row(const struct report_request *request, uint32_t owner, struct target target,
                     struct table_row *row) {
    const struct definitions *definitions = request->trace->definitions;
    struct target lanes = target;
    row_start(row, target);
    if (request->group_by == GROUP_BY_NODE) {
        row_text(row, definitions->nodes.items[owner]);
        row->target.node = owner + 1;
    } else if (request->group_by == GROUP_BY_RANK) {
        row_number(row, owner);
        lanes.first_lane = definitions->ranks.items[owner].first_lane;
        lanes.lane_count = definitions->ranks.items[owner].lane_count;
    } else if (request->group_by == GROUP_BY_LANE) {
        row_number(row, rank_of(definitions, owner));
        row_number(row, definitions->lanes.items[owner].location);
        lanes.first_lane = owner;
        lanes.lane_count = 1;
    }
    if (target.lane_count == 0) {
        row->target.first_lane = lanes.first_lane;
        row->target.lane_count = lanes.lane_count;
    }
}
