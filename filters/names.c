#include "filters/names.h"

#include "base/text/suggest.h"
#include "base/text/text.h"
#include "filters/glob.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_QUOTED_CHARACTERS = 120 };

static const char *const lane_kind_names[] = {
    [LANE_THREAD] = "thread", [LANE_GPU] = "gpu", [LANE_METRIC] = "metric"};

/* A glob may match either spelling. Both are empty where the trace has no name. */
struct spellings {
    const char *usual;
    const char *other;
};

struct fixed_names names_fixed(enum name_kind kind) {
    if (kind == NAMES_OF_GROUPS)
        return (struct fixed_names){group_names, GROUP_COUNT};
    if (kind == NAMES_OF_LANE_KINDS)
        return (struct fixed_names){lane_kind_names, COUNT_OF(lane_kind_names)};
    return (struct fixed_names){NULL, 0};
}

const char *names_noun(enum name_kind kind) {
    static const char *const nouns[] = {
        [NAMES_OF_REGIONS] = "region",       [NAMES_OF_GROUPS] = "group",
        [NAMES_OF_FILES] = "file",           [NAMES_OF_NODES] = "node",
        [NAMES_OF_LANE_KINDS] = "lane kind", [NAMES_OF_COMMUNICATORS] = "communicator",
    };
    return nouns[kind];
}

static size_t count_owners(const struct definitions *definitions, enum name_kind kind) {
    if (kind == NAMES_OF_COMMUNICATORS)
        return definitions->communicators.count;
    return kind >= NAMES_OF_NODES ? definitions->lanes.count : definitions->regions.count;
}

static struct spellings only_spelling(const char *name) {
    return (struct spellings){name, name};
}

static struct spellings spellings_of(const struct definitions *definitions, enum name_kind kind,
                                     uint32_t owner) {
    if (kind == NAMES_OF_COMMUNICATORS)
        return only_spelling(definitions->communicators.items[owner].name);
    if (kind == NAMES_OF_LANE_KINDS)
        return only_spelling(lane_kind_names[definitions->lanes.items[owner].kind]);
    if (kind == NAMES_OF_NODES) {
        uint32_t node = definitions->ranks.items[rank_of(definitions, owner)].node;
        return only_spelling(definitions->nodes.items[node]);
    }
    const struct region *region = &definitions->regions.items[owner];
    if (kind == NAMES_OF_GROUPS)
        return only_spelling(group_names[region->group]);
    if (kind == NAMES_OF_REGIONS)
        return (struct spellings){region->name, region->mangled_name};
    const char *slash = strrchr(region->file, '/');
    return (struct spellings){slash ? slash + 1 : region->file, region->file};
}

static bool matches(enum name_kind kind, const char *glob, const char *name) {
    if (names_fixed(kind).count > 0)
        return fnmatch(glob, name, FNM_CASEFOLD) == 0;
    return strcmp(glob, name) == 0 || glob_matches(glob, name);
}

/* The name to suggest, or NULL if there are none. A name that contains the text is preferred, since
 * `solve` is many edits away from `grid::solve(double)`. */
static const char *nearest_name(const struct definitions *definitions, enum name_kind kind,
                                const char *glob) {
    struct suggestion nearest = {.typed = glob};
    struct suggestion holder = {.typed = glob};
    uint32_t first = kind == NAMES_OF_REGIONS ? BUILT_IN_REGIONS : 0;
    for (uint32_t owner = first; owner < count_owners(definitions, kind); owner++) {
        struct spellings names = spellings_of(definitions, kind, owner);
        const char *name = kind == NAMES_OF_FILES && strchr(glob, '/') ? names.other : names.usual;
        if (kind == NAMES_OF_REGIONS)
            name = definitions->regions.items[owner].short_name;
        if (*name)
            suggestion_offer(strcasestr(name, glob) ? &holder : &nearest, name);
    }
    return holder.best ? holder.best : nearest.best;
}

static void add_quoted(buffer *line, const char *name) {
    char bytes[TEXT_MAX_BYTES + 1];
    buffer_add(line, "'");
    for (size_t count = 0; *name && count < MOST_QUOTED_CHARACTERS; count++)
        buffer_add(line, text_encode(text_take_printable(&name), bytes));
    buffer_add(line, *name ? "...'" : "'");
}

static void warn(const struct definitions *definitions, enum name_kind kind, const char *glob,
                 const char *origin, buffer *warnings) {
    buffer_format(warnings, "%s: no %s ", origin, names_noun(kind));
    buffer_add(warnings, names_fixed(kind).count > 0 ? "in this trace matches " : "matches ");
    add_quoted(warnings, glob);
    const char *nearest = nearest_name(definitions, kind, glob);
    if (!nearest) {
        buffer_add(warnings, "; this trace names none");
    } else if (names_fixed(kind).count == 0) {
        buffer_add(warnings, "; the nearest is ");
        add_quoted(warnings, nearest);
    }
    buffer_add(warnings, "\n");
}

static bool match_short_names(const struct definitions *definitions, const char *glob,
                              bool *matched) {
    bool any = false;
    for (size_t region = 0; region < definitions->regions.count; region++)
        any |= matched[region] = strcmp(glob, definitions->regions.items[region].short_name) == 0;
    if (any) /* As a glob, f(char*) would take in f(char**). */
        return true;
    for (size_t region = 0; region < definitions->regions.count; region++)
        any |= matched[region] = glob_matches(glob, definitions->regions.items[region].short_name);
    return any;
}

/* A label may stand for more than its user had in mind, so this says what it was taken for. */
static bool match_labels(const struct definitions *definitions, const char *label, bool *matched,
                         const char *origin, buffer *warnings) {
    char *glob = glob_for_label(label);
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < definitions->regions.count; i++) {
        const struct region *region = &definitions->regions.items[i];
        matched[i] = region_has_label(region, label, glob);
        if (matched[i] && count++ == 0)
            first = region->short_name;
    }
    free(glob);
    if (!first)
        return false;
    buffer_format(warnings, "%s: ", origin);
    add_quoted(warnings, label);
    buffer_add(warnings, " is taken for ");
    add_quoted(warnings, first);
    if (count > 1)
        buffer_format(warnings, " and %zu more", count - 1);
    buffer_add(warnings, "\n");
    return true;
}

bool *names_match(const struct definitions *definitions, enum name_kind kind, const char *glob,
                  const char *origin, buffer *warnings) {
    size_t count = count_owners(definitions, kind);
    bool *matched = memory_new(count, sizeof *matched);
    bool any = false;
    for (uint32_t owner = 0; owner < count; owner++) {
        struct spellings names = spellings_of(definitions, kind, owner);
        matched[owner] = matches(kind, glob, names.usual) || matches(kind, glob, names.other);
        any |= matched[owner];
    }
    if (!any && kind == NAMES_OF_REGIONS)
        any = match_short_names(definitions, glob, matched) ||
              match_labels(definitions, glob, matched, origin, warnings);
    if (!any)
        warn(definitions, kind, glob, origin, warnings);
    return matched;
}
