#include "convert/core/state_counts.h"

#include "base/text/units.h"

enum { LEAST_PILE = 1024, MOST_WARNINGS = 5 };

void state_counts_define(state_counts *counts, uint32_t region, const char *name) {
    while (counts->count <= region)
        array_push(counts, (struct state_count){0});
    if (!counts->items[region].name)
        counts->items[region].name = string_copy(name);
}

void state_counts_add(state_counts *counts, uint32_t region, int change, bool is_whole_run) {
    if (region >= counts->count || !counts->items[region].name)
        return;
    counts->items[region].surplus += change;
    counts->items[region].surplus_in_whole_runs += is_whole_run ? change : 0;
}

bool state_piles_up(const state_counts *counts, uint32_t region) {
    return region < counts->count && counts->items[region].surplus >= LEAST_PILE;
}

void state_counts_finish(state_counts *counts, buffer *warnings) {
    size_t told = 0;
    array_each(state, counts) {
        if (state->surplus_in_whole_runs > 0 && told++ < MOST_WARNINGS)
            buffer_format(warnings, "the state '%s' lacks %s of tview_end\n", state->name,
                          format_counted((uint64_t)state->surplus_in_whole_runs, "call").text);
        free(state->name);
    }
    array_free(counts);
}
