#include "index/threads/prefixes.h"

#include "base/search.h"

void prefixes_free(struct prefixes *prefixes) {
    array_free(&prefixes->stretches);
    array_free(&prefixes->rules);
}

const struct prefix_stretch *stretch_of_step(const struct prefixes *prefixes, position step) {
    const struct prefix_stretch *first = prefixes->stretches.items;
    return first + count_while(i, prefixes->stretches.count - 1, first[i + 1].step <= step);
}

const struct prefix_stretch *stretch_reaching(const struct prefixes *prefixes, ticks time) {
    const struct prefix_stretch *first = prefixes->stretches.items;
    return first + count_while(i, prefixes->stretches.count - 1, first[i + 1].begin < time);
}

static int compare_rules(const void *a, const void *b) {
    return COMPARE(((const struct prefix_rule *)a)->region,
                   ((const struct prefix_rule *)b)->region);
}

uint32_t stretch_prefix(const struct prefixes *prefixes, const struct prefix_stretch *stretch,
                        uint32_t region) {
    const struct prefix_rule *rule = bsearch(&(struct prefix_rule){.region = region},
                                             prefixes->rules.items + stretch->first_rule,
                                             stretch->rule_count, sizeof *rule, compare_rules);
    return rule ? rule->prefix : PATH_ROOT;
}

uint32_t stretch_continue(const struct prefixes *prefixes, const struct prefix_stretch *stretch,
                          struct fork_paths *fork_paths, uint32_t path) {
    uint32_t region = outermost_region(fork_paths->paths, path);
    return fork_path_join(fork_paths, stretch_prefix(prefixes, stretch, region), path);
}

static void close_stretch(struct prefix_writer *writer) {
    struct prefixes *prefixes = &writer->prefixes;
    struct prefix_stretch stretch = writer->open;
    stretch.rule_count = prefixes->rules.count - stretch.first_rule;
    if (stretch.rule_count > 1)
        qsort(prefixes->rules.items + stretch.first_rule, stretch.rule_count,
              sizeof *prefixes->rules.items, compare_rules);
    array_push(&prefixes->stretches, stretch);
    map_free(&writer->by_region);
}

void prefix_writer_add(struct prefix_writer *writer, ticks time, position step,
                       struct prefix_rule rule) {
    uint32_t known = map_index(&writer->by_region, rule.region);
    if (known == rule.prefix)
        return;
    if (known != NONE) {
        close_stretch(writer);
        writer->open = (struct prefix_stretch){time, step, writer->prefixes.rules.count, 0};
    }
    map_put(&writer->by_region, rule.region, rule.prefix);
    if (rule.prefix != PATH_ROOT)
        array_push(&writer->prefixes.rules, rule);
}

struct prefixes prefix_writer_finish(struct prefix_writer *writer) {
    close_stretch(writer);
    if (writer->prefixes.rules.count == 0) {
        prefixes_free(&writer->prefixes);
    } else {
        array_trim(&writer->prefixes.stretches);
        array_trim(&writer->prefixes.rules);
    }
    return writer->prefixes;
}
