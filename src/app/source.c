#include "app/source.h"

#include "app/actions.h"
#include "app/arguments.h"
#include "app/state.h"
#include "index/sites.h"

#include <string.h>
#include <unistd.h>

void source_map_free(struct source_map *map) {
    array_each(prefix, &map->prefixes) {
        free(prefix->in_trace);
        free(prefix->local);
    }
    array_free(&map->prefixes);
}

bool command_source_map(struct app *app, const char *arguments, struct error *error) {
    const char *equals = strchr(arguments, '=');
    if (!equals)
        return fail(error, "write the trace's folder, = and yours, as in /build/app=~/app");
    array_push(&app->source_map.prefixes,
               (struct source_prefix){string_format("%.*s", (int)(equals - arguments), arguments),
                                      expand_home(equals + 1)});
    return true;
}

/* The caller frees it. A name from the trace must not read as an option of the editor. */
static char *local_path(const struct source_map *map, const char *file) {
    array_each(prefix, &map->prefixes)
        if (strncmp(file, prefix->in_trace, strlen(prefix->in_trace)) == 0)
            return string_format("%s%s%s", prefix->local[0] == '/' ? "" : "./", prefix->local,
                                 file + strlen(prefix->in_trace));
    return string_format("%s%s", file[0] == '/' ? "" : "./", file);
}

static bool request_edit(struct app *app, const char *file, uint32_t line, struct error *error) {
    char *path = local_path(&app->source_map, file);
    if (access(path, R_OK) != 0) {
        free(path);
        return fail(error, "%s:%u is not here; start tview in the folder that it is relative to",
                    file, line);
    }
    app->request = (struct request){.kind = REQUEST_EDIT, .text = path, .line = line};
    return true;
}

/* Library calls have no source, so this takes their call site, or the innermost caller that has. */
bool command_edit(struct app *app, const char *arguments, struct error *error) {
    (void)arguments;
    struct call call;
    if (!need_call(app, &call, error))
        return false;
    struct query *query = query_open(app->trace->index, app->cancel);
    struct call_site site = site_of_call(query, &call);
    query_close(query);
    if (site.file)
        return request_edit(app, site.file, site.line, error);
    const struct paths *paths = app->trace->index->paths;
    for (const struct path *frame = paths_get(paths, call.path); frame->depth > 0;
         frame = paths_get(paths, frame->parent)) {
        const struct region *region = &app_definitions(app)->regions.items[frame->region];
        if (*region->file && region->line > 0)
            return request_edit(app, region->file, region->line, error);
    }
    return fail(error, "the trace has no source line for this call or its callers");
}
