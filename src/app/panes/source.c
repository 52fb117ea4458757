#include "app/panes/source.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "app/state.h"
#include "base/files/home.h"
#include "base/text/text.h"
#include "index/query/sites.h"

#include <string.h>

void source_map_free(struct source_map *map) {
    array_each(prefix, &map->prefixes) {
        free(prefix->in_trace);
        free(prefix->local);
    }
    array_free(&map->prefixes);
    source_cache_free(&map->cache);
}

/* Normalises a path: one slash before each part, and "." before the first if it is relative. So the
 * root is empty, "." is a prefix of all relative paths, and no path reads as an option of the
 * editor. The caller frees the result. */
static char *tidy_path(const char *path) {
    buffer tidy = {0};
    buffer_add(&tidy, *path == '/' ? "" : ".");
    while (*(path += strspn(path, "/"))) {
        size_t length = strcspn(path, "/");
        if (length != 1 || *path != '.') {
            buffer_add(&tidy, "/");
            buffer_add_bytes(&tidy, path, length);
        }
        path += length;
    }
    return buffer_take(&tidy);
}

/* One side of the setting, tidy; or NULL if it is blank. The caller frees it. */
static char *read_side(const char *begin, const char *end) {
    char *trimmed = text_trimmed(begin, (size_t)(end - begin));
    char *side = *trimmed ? string_format("%s/", trimmed) : NULL;
    free(trimmed);
    if (!side)
        return NULL;
    char *expanded = expand_home(side);
    char *tidy = tidy_path(expanded);
    free(expanded);
    free(side);
    return tidy;
}

bool command_source_map(struct app *app, const struct command_args *args) {
    if (is_word(args->text, "off")) {
        source_map_free(&app->source_map);
        return true;
    }
    const char *equals = strchr(args->text, '=');
    struct source_prefix prefix = {0};
    if (equals)
        prefix = (struct source_prefix){read_side(args->text, equals),
                                        read_side(equals + 1, equals + strlen(equals))};
    if (!prefix.in_trace || !prefix.local) {
        free(prefix.in_trace);
        free(prefix.local);
        return fail(args->error,
                    "write the trace's folder, = and yours, as in /build/app=~/app; or off");
    }
    array_push(&app->source_map.prefixes, prefix);
    source_cache_free(&app->source_map.cache);
    return true;
}

/* The longest prefix of whole parts wins, and of equal ones the latest. */
char *source_local_path(const struct source_map *map, const char *file) {
    char *path = tidy_path(file);
    const struct source_prefix *best = NULL;
    array_each(prefix, &map->prefixes) {
        size_t length = strlen(prefix->in_trace);
        if (strncmp(path, prefix->in_trace, length) == 0 &&
            (path[length] == '/' || path[length] == '\0') &&
            (!best || length >= strlen(best->in_trace)))
            best = prefix;
    }
    if (!best)
        return path;
    char *mapped = string_format("%s%s", best->local, path + strlen(best->in_trace));
    free(path);
    return mapped;
}

static struct source_place source_of_region(const struct region *region) {
    return (struct source_place){*region->file && region->line > 0 ? region->file : NULL,
                                 region->line, false};
}

struct source_place source_of_call(struct query *query, const struct call *call) {
    struct call_site site = site_of_call(query, call);
    if (site.file && *site.file && site.line > 0)
        return (struct source_place){site.file, site.line, true};
    uint32_t region = paths_get(query->index->paths, call->path)->region;
    return source_of_region(&query->index->definitions->regions.items[region]);
}

static bool request_edit(struct app *app, struct source_place place, struct error *error) {
    char *path = source_local_path(&app->source_map, place.file);
    bool is_missing = false;
    const char *fault = source_fault(path, &is_missing);
    source_cache_free(&app->source_map.cache);
    if (!fault) {
        app->source_map.cache.edited = string_copy(path);
        app->for_terminal =
            (struct terminal_request){.kind = REQUEST_EDIT, .text = path, .line = place.line};
        return true;
    }
    /* The advice comes before the folder, which may be wider than the screen. */
    const char *name = basename(path);
    fail(error, "%s:%u %s%s (looked in %.*s)", name, place.line, fault,
         is_missing ? "; set :source-map THERE=HERE" : "", (int)(name - path), path);
    free(path);
    return false;
}

/* Library calls have no source, so this takes their call site, or the innermost caller that has. */
bool command_edit(struct app *app, const struct command_args *args) {
    struct call call;
    if (!need_call(app, &call, args->error))
        return false;
    struct query *query = query_open(app->trace->index, app->cancel);
    struct source_place place = source_of_call(query, &call);
    query_close(query);
    const struct paths *paths = app->trace->index->paths;
    for (const struct path *frame = paths_get(paths, call.path); !place.file && frame->depth > 0;
         frame = paths_get(paths, frame->parent))
        place = source_of_region(&app_definitions(app)->regions.items[frame->region]);
    return place.file
               ? request_edit(app, place, args->error)
               : fail(args->error, "the trace has no source line for this call or its callers");
}
