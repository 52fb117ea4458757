/* Which regions the rules of a Score-P filter file hide. */
#include "filters/filter_file.h"
#include "filters/glob.h"

/* The last rule that matches decides. */
static bool rules_exclude(const filter_rules *rules, const char *name, const char *mangled_name) {
    for (size_t i = rules->count; i-- > 0;) {
        const struct filter_rule *rule = &rules->items[i];
        if (glob_matches(rule->pattern, rule->mangled ? mangled_name : name))
            return rule->excludes;
    }
    return false;
}

bool filter_file_excludes(const struct filter_file *file, const char *name,
                          const char *mangled_name, const char *source) {
    return (*source && rules_exclude(&file->file_rules, source, source)) ||
           rules_exclude(&file->region_rules, name, mangled_name);
}

/* Score-P asks the file rules only about functions and user regions. It knows a kernel only by the
 * name that CUPTI gives, which is the mangled one. */
static bool is_excluded(const struct filter_file *file, const struct region *region) {
    return filter_file_excludes(
        file, region->group == GROUP_KERNEL ? region->mangled_name : region->name,
        region->mangled_name, region->group == GROUP_APPLICATION ? region->file : "");
}

/* A rule that is written for the name on the screen does not do what its author expects. */
static void warn_of_demangled_rules(const struct filter_file *file,
                                    const struct definitions *definitions, buffer *warnings) {
    array_each(region, &definitions->regions) {
        if (region->group != GROUP_KERNEL ||
            is_excluded(file, region) ==
                rules_exclude(&file->region_rules, region->name, region->mangled_name))
            continue;
        buffer_format(warnings,
                      "%s: the kernel %s is %s, since Score-P matches its mangled name, %s\n",
                      file->path, region->short_name,
                      is_excluded(file, region) ? "hidden" : "not hidden", region->mangled_name);
        return;
    }
}

static bool can_be_filtered(enum group group) {
    return group == GROUP_APPLICATION || group == GROUP_KERNEL || group == GROUP_CUDA ||
           group == GROUP_HIP || group == GROUP_OPENCL;
}

void filter_file_apply(const struct filter_file *file, const struct definitions *definitions,
                       bool *hidden, buffer *warnings) {
    buffer_add(warnings, buffer_text(&file->warnings));
    warn_of_demangled_rules(file, definitions, warnings);
    bool hides_any = false;
    const struct region *spared = NULL;
    for (uint32_t i = BUILT_IN_REGIONS; i < definitions->regions.count; i++) {
        const struct region *region = &definitions->regions.items[i];
        if (!is_excluded(file, region))
            continue;
        if (can_be_filtered(region->group))
            hides_any = hidden[i] = true;
        else
            spared = region;
    }
    if (hides_any)
        return;
    buffer_format(warnings, "%s hides no region of this trace", file->path);
    if (spared)
        buffer_format(warnings, "; Score-P does not filter %s regions, but --hide does",
                      group_names[spared->group]);
    buffer_add(warnings, "\n");
}
