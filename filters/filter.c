/* Joins all the filters that are on into one predicate. */
#include "filters/filter.h"

#include "filters/expression.h"
#include "filters/filter_file.h"

#include <string.h>

struct filter {
    struct filter_predicate predicate;
    bool *hidden; /* By region: what the globs and the filter file say. */
    struct expression calls;
    struct expression messages;
    uint32_t *equivalent_lanes;
};

static bool keeps_call(const void *context, const struct call_facts *call) {
    const struct filter *filter = context;
    return !filter->hidden[call->region] &&
           (filter->calls.comparisons.count == 0 || predicate_keeps_call(&filter->calls, call));
}

static bool keeps_message(const void *context, const struct message *message) {
    const struct filter *filter = context;
    return predicate_keeps_message(&filter->messages, message);
}

/* Sets `hidden` to `verdict` for each region that one of the globs matches. */
static void apply_globs(const struct definitions *definitions, const char *option,
                        const char *globs, bool verdict, bool *hidden, buffer *warnings) {
    while (*globs) {
        size_t length = strcspn(globs, "\n");
        char *glob = string_part(globs, length);
        bool *matches = names_match(definitions, NAMES_OF_REGIONS, glob, option, warnings);
        for (size_t region = 0; region < definitions->regions.count; region++)
            if (matches[region])
                hidden[region] = verdict;
        free(matches);
        free(glob);
        globs += length + (globs[length] == '\n');
    }
}

static bool *find_hidden_regions(const struct definitions *definitions,
                                 const struct filter_text *text, const struct filter_file *file,
                                 buffer *warnings) {
    bool *hidden = memory_new(definitions->regions.count, sizeof *hidden);
    for (size_t region = 0; region < definitions->regions.count; region++)
        hidden[region] = *text->only != '\0';
    apply_globs(definitions, "--only", text->only, false, hidden, warnings);
    apply_globs(definitions, "--hide", text->hide, true, hidden, warnings);
    if (file)
        filter_file_apply(file, definitions, hidden, warnings);
    return hidden;
}

struct filter *filter_new(const struct definitions *definitions, const struct filter_text *text,
                          const struct filter_file *file, buffer *warnings, struct error *error) {
    struct filter *filter = memory_new(1, sizeof *filter);
    if ((*text->where && !predicate_compile(&filter->calls, definitions, ABOUT_CALLS, text->where,
                                            warnings, error)) ||
        (*text->messages && !predicate_compile(&filter->messages, definitions, ABOUT_MESSAGES,
                                               text->messages, warnings, error))) {
        filter_free(filter);
        return NULL;
    }
    filter->hidden = find_hidden_regions(definitions, text, file, warnings);
    filter->equivalent_lanes = predicate_equivalent_lanes(&filter->calls, definitions->lanes.count);
    bool filters_calls = *text->only || *text->hide || *text->where || file;
    filter->predicate = (struct filter_predicate){
        .context = filter,
        .keeps_call = filters_calls ? keeps_call : NULL,
        .needs_durations = predicate_uses(&filter->calls, FACT_DURATION),
        .equivalent_lanes = filter->equivalent_lanes,
        .keeps_message = *text->messages ? keeps_message : NULL,
    };
    return filter;
}

void filter_free(struct filter *filter) {
    if (!filter)
        return;
    expression_free(&filter->calls);
    expression_free(&filter->messages);
    free(filter->hidden);
    free(filter->equivalent_lanes);
    free(filter);
}

const struct filter_predicate *predicate_of_filters(const struct filter *filter) {
    return &filter->predicate;
}
