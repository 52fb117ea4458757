/* Suggests a Score-P filter: the short, frequent regions that bloat the trace. */
#include "analysis/profile/event_bytes.h"
#include "analysis/profile/path_figures.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "filters/filter_file.h"
#include "filters/glob.h"

#include <string.h>

enum { FEWEST_CALLS = 1000, LONGEST_MEAN_MICROSECONDS = 10, LEAST_SHARE_ONE_IN = 1000 };

enum column { REGION, SOURCE_FILE, CALLS, PER_CALL, BYTES, SHARE, RULE };

struct usage {
    uint64_t calls;
    uint128 inclusive; /* Counts each call, also a recursive one. */
    bool is_shown;
    bool calls_runtime; /* MPI, OpenMP or the like lies beneath it, and would lose its caller. */
};

struct region_costs {
    const struct trace *trace;
    struct usage *regions;
    struct map marked_paths;
};

struct suggested {
    uint32_t region;
    const char *name;
    uint64_t bytes;
    char *rule;
};

typedef ARRAY(struct suggested) suggested_array;

static void mark_callers(struct region_costs *costs, uint32_t callee) {
    const struct paths *paths = costs->trace->index->paths;
    for (uint32_t caller = paths_get(paths, callee)->parent;
         caller != PATH_ROOT && map_add(&costs->marked_paths, caller, 0);
         caller = paths_get(paths, caller)->parent)
        costs->regions[paths_get(paths, caller)->region].calls_runtime = true;
}

static void add_lane(void *context, uint32_t lane, const struct path_figures *paths, size_t count) {
    (void)lane;
    struct region_costs *costs = context;
    for (const struct path_figures *figures = paths; figures < paths + count; figures++) {
        uint32_t region = paths_get(costs->trace->index->paths, figures->path)->region;
        costs->regions[region].calls += figures->calls;
        costs->regions[region].inclusive += figures->inclusive;
        /* A buffer flush strikes anywhere, and most often in the very regions that are sought. */
        enum group group = region_of_path(costs->trace, figures->path)->group;
        if (group != GROUP_APPLICATION && group != GROUP_TRACER)
            mark_callers(costs, figures->path);
    }
}

static void mark_shown(void *context, uint32_t lane, const struct path_figures *paths,
                       size_t count) {
    (void)lane;
    struct region_costs *costs = context;
    for (const struct path_figures *figures = paths; figures < paths + count; figures++)
        costs->regions[paths_get(costs->trace->index->paths, figures->path)->region].is_shown =
            true;
}

/* Score-P drops all of a region's calls or none. So filters decide only which regions are looked
 * at, and the figures are those of the trace as it was recorded. */
static struct event_bytes measure_costs(const struct report_request *request,
                                        struct region_costs *costs) {
    for_each_lane_figures(request, mark_shown, costs);
    const struct trace *shown = request->trace;
    struct trace recorded = {.definitions = shown->definitions,
                             .archive = shown->archive,
                             .index = index_unfiltered(shown->index),
                             .threads = shown->threads};
    struct report_request unfiltered = *request;
    unfiltered.trace = &recorded;
    for_each_lane_figures(&unfiltered, add_lane, costs);
    return event_bytes_measure(&unfiltered);
}

static bool is_short_and_frequent(const struct definitions *definitions,
                                  const struct usage *usage) {
    return usage->calls >= FEWEST_CALLS &&
           usage->inclusive * 1000000 / usage->calls <
               (uint128)LONGEST_MEAN_MICROSECONDS * definitions->ticks_per_second;
}

/* What follows EXCLUDE to match the region and no other, or NULL if that cannot be written. */
static char *rule_for(const struct definitions *definitions, const struct region *region,
                      bool mangled) {
    char *pattern = filter_file_pattern(mangled ? region->mangled_name : region->name);
    bool is_exact = *pattern != '\0';
    array_each(other, &definitions->regions)
        is_exact &=
            glob_matches(pattern, mangled ? other->mangled_name : other->name) == (other == region);
    char *rule = is_exact ? string_format("%s%s", mangled ? "MANGLED " : "", pattern) : NULL;
    free(pattern);
    return rule;
}

/* Compilers spell a C++ name in many ways, but mangle it alike. */
static char *best_rule_for(const struct definitions *definitions, const struct region *region) {
    bool has_mangled_name = strcmp(region->name, region->mangled_name) != 0;
    char *rule = has_mangled_name ? rule_for(definitions, region, true) : NULL;
    return rule ? rule : rule_for(definitions, region, false);
}

static int compare_most_bytes_first(const void *left, const void *right) {
    const struct suggested *a = left;
    const struct suggested *b = right;
    return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : strcmp(a->name, b->name);
}

static suggested_array choose(const struct region_costs *costs, const struct event_bytes *bytes) {
    const struct definitions *definitions = costs->trace->definitions;
    suggested_array chosen = {0};
    for (uint32_t i = BUILT_IN_REGIONS; i < definitions->regions.count; i++) {
        const struct region *region = &definitions->regions.items[i];
        bool is_bulky =
            (uint128)bytes->by_region[i] * LEAST_SHARE_ONE_IN >= LARGER(bytes->total, 1);
        const struct usage *usage = &costs->regions[i];
        if (!is_bulky || !usage->is_shown || region->group != GROUP_APPLICATION ||
            usage->calls_runtime || !is_short_and_frequent(definitions, usage))
            continue;
        char *rule = best_rule_for(definitions, region);
        if (rule)
            array_push(&chosen, (struct suggested){i, region->name, bytes->by_region[i], rule});
    }
    array_sort(&chosen, compare_most_bytes_first);
    return chosen;
}

static bool is_sampled(const struct report_request *request) {
    return request->trace->definitions->contexts.count > 0;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    schema->if_empty = is_sampled(request)
                           ? "This trace is sampled: its size depends on the rate, not on calls."
                           : "No region in this selection is worth filtering.";
    schema_add_region(schema, "region", request);
    schema_add(schema, "file", CELL_PATH);
    schema_add(schema, "calls", CELL_COUNT);
    schema_add(schema, "per_call_s", CELL_SECONDS);
    schema_add(schema, "bytes", CELL_BYTES);
    schema_add(schema, "share", CELL_RATIO);
    schema_add(schema, "rule", CELL_TEXT);
    schema->measure = "bytes";
}

static void hand_over(const struct region_costs *costs, const struct suggested *suggested,
                      uint64_t total_bytes, struct row_writer *out) {
    const struct definitions *definitions = costs->trace->definitions;
    const struct usage *usage = &costs->regions[suggested->region];
    row_start(out, (struct target){.kind = TARGET_REGION, .subject = suggested->region});
    row_text(out, suggested->name);
    row_text(out, definitions->regions.items[suggested->region].file);
    row_number(out, usage->calls);
    row_mean_seconds(out, usage->inclusive, usage->calls);
    row_number(out, suggested->bytes);
    row_real(out, (double)suggested->bytes / (double)total_bytes);
    row_text(out, suggested->rule);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    if (is_sampled(request))
        return;
    size_t regions = request->trace->definitions->regions.count;
    struct region_costs costs = {request->trace, memory_new(regions, sizeof(struct usage)), {0}};
    struct event_bytes bytes = measure_costs(request, &costs);
    suggested_array chosen = choose(&costs, &bytes);
    array_each(suggested, &chosen) {
        hand_over(&costs, suggested, bytes.total, out);
        free(suggested->rule);
    }
    array_free(&chosen);
    free(bytes.by_region);
    map_free(&costs.marked_paths);
    free(costs.regions);
}

static void print_rule(const struct table *table, size_t row, FILE *out) {
    const struct cell *cells = table->rows.items[row].cells;
    fputs("  # ", out);
    text_print(out, cells[REGION].text);
    if (*cells[SOURCE_FILE].text)
        fputs(" in ", out);
    text_print(out, cells[SOURCE_FILE].text);
    fprintf(out, ": %s of %s, %s (%.1f%%)\n",
            format_counted((uint64_t)cells[CALLS].number, "call").text,
            format_duration(cells[PER_CALL].real).text,
            format_bytes((double)cells[BYTES].number).text, 100 * cells[SHARE].real);
    fprintf(out, "  EXCLUDE %s\n", cells[RULE].text);
}

static void print_filter_file(const struct table *table, FILE *out) {
    fprintf(out,
            "# A Score-P filter: save it, and name the file in SCOREP_FILTERING_FILE.\n"
            "# It excludes the application's regions that have %s calls or more, of under\n"
            "# %d µs on average, take %g%% of the event bytes or more, and call no runtime\n"
            "# such as MPI or OpenMP.\n",
            format_grouped(FEWEST_CALLS).text, LONGEST_MEAN_MICROSECONDS,
            100.0 / LEAST_SHARE_ONE_IN);
    double bytes = 0;
    double share = 0;
    for (size_t row = 0; row < table->rows.count; row++) {
        bytes += table_value(table, row, BYTES);
        share += table_value(table, row, SHARE);
    }
    if (table->rows.count == 0)
        fprintf(out, "# %s\n", table->schema.if_empty);
    else
        fprintf(out, "# Saves %s, %.1f%% of the selection's event bytes, with %s.\n",
                format_bytes(bytes).text, 100 * share,
                format_counted(table->rows.count, "region").text);
    fputs("SCOREP_REGION_NAMES_BEGIN\n", out);
    for (size_t row = 0; row < table->rows.count; row++)
        print_rule(table, row, out);
    fputs("SCOREP_REGION_NAMES_END\n", out);
}

const struct report filter_report = {
    .name = "filter",
    .summary = "A Score-P filter for the short, frequent regions",
    .describe = describe,
    .run = run,
    .print_text = print_filter_file,
};
