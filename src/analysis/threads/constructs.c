/* The tasks, summed per task construct. Declared in task_figures.h. */
#include "analysis/threads/task_figures.h"

#include <stdlib.h>
#include <string.h>

struct constructs {
    const struct report_request *request;
    construct_list list;
    struct map by_region;
};

void constructs_describe(const struct report_request *request, struct table_schema *schema) {
    schema_add_region(schema, "region", request);
    schema_add(schema, "tasks", CELL_COUNT);
    schema_add(schema, "run_s", CELL_LENGTH);
    schema_add(schema, "min_s", CELL_LENGTH)->spare = true;
    schema_add(schema, "median_s", CELL_LENGTH);
    schema_add(schema, "p90_s", CELL_LENGTH)->spare = true;
    schema_add(schema, "max_s", CELL_LENGTH);
    schema_add(schema, "mean_delay_s", CELL_SECONDS);
    schema_add(schema, "max_delay_s", CELL_LENGTH)->spare = true;
    schema_add(schema, "suspended_s", CELL_LENGTH)->optional = true;
    schema_add(schema, "fragments", CELL_COUNT)->spare = true;
    schema_add(schema, "migrations", CELL_COUNT)->optional = true;
}

static struct construct *construct_of(struct constructs *all, uint32_t region) {
    if (map_add(&all->by_region, region, all->list.count)) {
        const struct region *regions = all->request->trace->definitions->regions.items;
        array_push(&all->list,
                   (struct construct){.name = region == NONE ? NULL : regions[region].name});
    }
    return &all->list.items[map_index(&all->by_region, region)];
}

static void add_task(struct constructs *all, uint32_t rank, uint32_t number,
                     const struct task_figures *figures) {
    const struct task *task = &index_tasks(all->request->trace->index, rank)->tasks.items[number];
    struct range window = all->request->selection->window;
    if (!window_holds_task(window, task, figures))
        return;
    struct construct *construct = construct_of(all, task->region);
    if (construct->tasks++ == 0 || figures->run > construct->longest_run) {
        construct->longest_run = figures->run;
        construct->longest = task_target(all->request, rank, number, figures);
    }
    construct->run += figures->run;
    construct->suspended += task_suspended(window, figures);
    construct->fragments += figures->fragments;
    construct->migrations += figures->migrations;
    if (figures->lane != NONE)
        array_push(&construct->runs, figures->run);
    ticks delay;
    if (task_delay(task, figures, &delay)) {
        construct->delays++;
        construct->delay += delay;
        construct->longest_delay = LARGER(construct->longest_delay, delay);
    }
}

/* The least run time that this share of the tasks do not exceed. */
static void add_quantile(const struct construct *construct, unsigned percent,
                         struct table_row *row) {
    size_t count = construct->runs.count;
    size_t place = LARGER((count * percent + 99) / 100, 1) - 1;
    row_number(row, count ? construct->runs.items[place] : 0)->absent = count == 0;
}

static bool hand_over(const struct report_request *request, const struct construct *construct,
                      struct table_sink *sink) {
    static const unsigned percents[] = {0, 50, 90, 100};
    struct table_row row;
    row_start(&row, construct->longest);
    row_text(&row, construct->name)->absent = !construct->name;
    row_number(&row, construct->tasks);
    row_number(&row, construct->run);
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        add_quantile(construct, percents[i], &row);
    row_real(&row, request_seconds(request, construct->delay) / (double)construct->delays);
    row_number(&row, construct->longest_delay)->absent = construct->delays == 0;
    row_number(&row, construct->suspended);
    row_number(&row, construct->fragments);
    row_number(&row, construct->migrations);
    return sink->row(sink, &row);
}

static int compare_constructs(const void *left, const void *right) {
    const struct construct *a = left;
    const struct construct *b = right;
    if (a->run != b->run)
        return COMPARE(b->run, a->run);
    return a->name && b->name ? strcmp(a->name, b->name) : COMPARE(!a->name, !b->name);
}

construct_list constructs_of(const struct report_request *request) {
    struct constructs all = {.request = request};
    for (uint32_t rank = 0; rank < request->trace->definitions->ranks.count; rank++) {
        if (!request_holds_rank(request, rank))
            continue;
        struct task_figures *figures = task_figures_of_rank(request, rank);
        for (uint32_t task = 0; task < index_tasks(request->trace->index, rank)->tasks.count;
             task++)
            add_task(&all, rank, task, &figures[task]);
        free(figures);
    }
    array_sort(&all.list, compare_constructs);
    map_free(&all.by_region);
    return all.list;
}

void constructs_free(construct_list *constructs) {
    array_each(construct, constructs)
        array_free(&construct->runs);
    array_free(constructs);
}

uint64_t constructs_run(const struct report_request *request, struct table_sink *sink) {
    construct_list constructs = constructs_of(request);
    array_each(construct, &constructs) {
        if (cancelled(request->cancel))
            break;
        array_sort(&construct->runs, compare_uint64);
        if (!hand_over(request, construct, sink))
            break;
    }
    uint64_t rows = constructs.count;
    constructs_free(&constructs);
    return rows;
}
