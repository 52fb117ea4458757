#include "otf2/archive/file_search.h"

#include "base/buffer.h"
#include "base/text/text.h"
#include "otf2/archive/foreign.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define ANCHOR_ENDING ".otf2"
#define DEFINITIONS_ENDING ".def"

enum { LISTED_TRACES = 20 };

static char *without_ending(const char *path, const char *ending) {
    size_t cut = text_ends_with(path, ending) ? strlen(ending) : 0;
    return string_part(path, (size_t)(strlen(path) - cut));
}

static bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool exists(const char *stem, const char *ending) {
    char *path = string_format("%s%s", stem, ending);
    struct stat status;
    bool found = stat(path, &status) == 0;
    free(path);
    return found;
}

/* Whether a name is a location's id, as libotf2 writes it, and this ending. */
static bool is_lane_file(const char *name, const char *ending, uint64_t *location) {
    if (!isdigit((unsigned char)name[0]) || (name[0] == '0' && name[1] != '.'))
        return false;
    char *rest = NULL;
    *location = strtoull(name, &rest, 10);
    return *location != UINT64_MAX && strcmp(rest, ending) == 0;
}

location_list locations_in_folder(const char *folder, const char *ending) {
    location_list locations = {0};
    DIR *listing = opendir(folder);
    if (!listing)
        return locations;
    uint64_t location = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_lane_file(entry->d_name, ending, &location))
            array_push(&locations, location);
    closedir(listing);
    array_sort(&locations, compare_uint64);
    return locations;
}

bool holds_event_files(const char *folder) {
    location_list locations = locations_in_folder(folder, ".evt");
    bool has_any = locations.count > 0;
    array_free(&locations);
    return has_any;
}

struct folder_contents {
    string_list anchors;
    string_list definitions; /* Global ones. */
    string_list lane_folders;
    string_list foreign;
    size_t local_definitions;
};

static void contents_free(struct folder_contents *contents) {
    strings_free(&contents->anchors);
    strings_free(&contents->definitions);
    strings_free(&contents->lane_folders);
    strings_free(&contents->foreign);
}

/* `folder` is empty for the current one. */
static bool search_folder(const char *folder, int levels_below, struct folder_contents *contents) {
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing)
        return false;
    const char *slash = !*folder || text_ends_with(folder, "/") ? "" : "/";
    size_t event_files = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        uint64_t location = 0;
        bool has_events = is_lane_file(name, ".evt", &location);
        bool is_local = is_lane_file(name, DEFINITIONS_ENDING, &location);
        event_files += has_events;
        contents->local_definitions += is_local;
        if (name[0] == '.' || has_events || is_local)
            continue;
        char *path = string_format("%s%s%s", folder, slash, name);
        if (text_ends_with(name, ANCHOR_ENDING) && !is_folder(path))
            array_push(&contents->anchors, string_copy(path));
        else if (text_ends_with(name, DEFINITIONS_ENDING))
            array_push(&contents->definitions, string_copy(path));
        else if (foreign_by_name(name) && !is_folder(path))
            array_push(&contents->foreign, string_copy(path));
        else if (levels_below > 0)
            search_folder(path, levels_below - 1, contents);
        free(path);
    }
    closedir(listing);
    if (event_files > 0 && *folder)
        array_push(&contents->lane_folders, without_ending(folder, "/"));
    return true;
}

/* Finds the path in `parent` that has neither an anchor of its name nor a file with the ending
 * `partner`. Returns NULL unless there is exactly one. */
static char *only_orphan(const string_list *paths, const char *parent, const char *ending,
                         const char *partner) {
    const char *found = NULL;
    size_t count = 0;
    array_each(path, paths) {
        char *stem = without_ending(*path, ending);
        if (strlen(stem) > strlen(parent) && !strchr(stem + strlen(parent), '/') &&
            !exists(stem, ANCHOR_ENDING) && !(partner && exists(stem, partner))) {
            found = *path;
            count++;
        }
        free(stem);
    }
    return count == 1 ? string_copy(found) : NULL;
}

static void adopt(struct anchor *anchor, char **path, char *orphan) {
    if (!orphan)
        return;
    free(*path);
    *path = orphan;
    anchor->is_renamed = true;
}

/* Looks for renamed parts of a trace. Files that belong to another trace are never taken. */
static void adopt_orphans(struct anchor *anchor, bool has_folder, bool has_definitions) {
    char *parent = without_ending(anchor->stem, basename(anchor->stem));
    struct folder_contents contents = {0};
    search_folder(parent, 1, &contents);
    if (!has_folder)
        adopt(anchor, &anchor->stem,
              only_orphan(&contents.lane_folders, parent, "",
                          has_definitions ? DEFINITIONS_ENDING : NULL));
    if (!has_definitions)
        adopt(anchor, &anchor->definitions,
              only_orphan(&contents.definitions, parent, DEFINITIONS_ENDING,
                          has_folder ? "/" : NULL));
    contents_free(&contents);
    free(parent);
}

static void name_files(struct anchor *anchor, const char *stem) {
    anchor->stem = string_copy(stem);
    anchor->definitions = string_format("%s" DEFINITIONS_ENDING, stem);
    bool has_folder = is_folder(stem);
    bool has_definitions = exists(anchor->definitions, "");
    if (!has_folder || !has_definitions)
        adopt_orphans(anchor, has_folder, has_definitions);
    char *name = without_ending(anchor->definitions, DEFINITIONS_ENDING);
    anchor->markers = string_format("%s.marker", name);
    free(name);
}

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* A symbolic link is followed, unless the trace's other files are beside the link too. */
static bool use_anchor(struct anchor *anchor, const char *path) {
    char *stem = without_ending(path, ANCHOR_ENDING);
    bool is_alone = !exists(stem, DEFINITIONS_ENDING) && !is_folder(stem);
    char *target = is_alone && is_link(path) ? realpath(path, NULL) : NULL;
    free(stem);
    anchor->path = target ? target : string_copy(path);
    stem = without_ending(anchor->path, ANCHOR_ENDING);
    name_files(anchor, stem);
    anchor->is_renamed |= !text_ends_with(anchor->path, ANCHOR_ENDING);
    free(stem);
    return true;
}

static bool use_lane_folder(struct anchor *anchor, const char *folder) {
    bool hides_name = is_link(folder) || *basename(folder) == '.' || !*basename(folder);
    char *stem = hides_name && !exists(folder, DEFINITIONS_ENDING) ? realpath(folder, NULL) : NULL;
    stem = stem ? stem : string_copy(folder);
    char *path = string_format("%s" ANCHOR_ENDING, stem);
    if (exists(path, "")) {
        use_anchor(anchor, path);
    } else {
        anchor->path = string_copy(stem);
        anchor->loss = string_format("%s: the anchor file is missing", path);
        name_files(anchor, stem);
    }
    free(path);
    free(stem);
    return true;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool fail_with_list(const char *folder, string_list *traces, struct error *error) {
    array_sort(traces, compare_paths);
    buffer list = {0};
    for (size_t i = 0; i < SMALLER(traces->count, LISTED_TRACES); i++)
        buffer_format(&list, "\n  %s", traces->items[i]);
    fail(error, "%s holds %zu traces; name one of them:%s%s", folder, traces->count,
         buffer_text(&list), traces->count > LISTED_TRACES ? "\n  ..." : "");
    array_free(&list);
    return false;
}

/* The only anchor directly in the folder, or NULL. A recording has its further jobs below it. */
static const char *own_anchor(const char *folder, const string_list *anchors) {
    const char *found = NULL;
    size_t count = 0;
    array_each(path, anchors) {
        if (!strchr(*path + strlen(folder) + 1, '/')) {
            found = *path;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

static bool choose(struct anchor *anchor, const char *folder, struct folder_contents *contents,
                   struct error *error) {
    const char *own = own_anchor(folder, &contents->anchors);
    if (own)
        return use_anchor(anchor, own);
    bool has_anchor = contents->anchors.count > 0;
    string_list *traces = has_anchor ? &contents->anchors : &contents->lane_folders;
    if (traces->count > 1)
        return fail_with_list(folder, traces, error);
    if (traces->count == 1)
        return (has_anchor ? use_anchor : use_lane_folder)(anchor, traces->items[0]);
    if (contents->local_definitions > 0)
        return fail(error,
                    "%s: the anchor file (*.otf2) is missing, and so are all event files (*.evt). "
                    "The job may have been killed before the tracer wrote any",
                    folder);
    array_sort(&contents->foreign, compare_paths);
    if (contents->foreign.count > 0)
        return fail(error, "%s: %s", contents->foreign.items[0],
                    foreign_by_name(contents->foreign.items[0]));
    return fail(error, "%s: no OTF2 anchor file (*.otf2) in this folder or just below it", folder);
}

static bool find_in_folder(struct anchor *anchor, const char *folder, struct error *error) {
    struct folder_contents contents = {0};
    bool is_read =
        search_folder(folder, 1, &contents) || fail(error, "%s: %s", folder, strerror(errno));
    /* A trace's event files lie a level below its anchor. */
    if (is_read && contents.anchors.count == 0 && contents.lane_folders.count == 0) {
        struct folder_contents deeper = {0};
        search_folder(folder, 2, &deeper);
        contents.lane_folders = deeper.lane_folders;
        deeper.lane_folders = (string_list){0};
        contents_free(&deeper);
    }
    bool is_found = is_read && choose(anchor, folder, &contents, error);
    contents_free(&contents);
    return is_found;
}

bool find_trace_files(struct anchor *anchor, const char *path, struct error *error) {
    if (is_folder(path))
        return find_in_folder(anchor, path, error);
    bool is_there = exists(path, "");
    int failure = errno;
    char *stem = without_ending(path, is_there ? DEFINITIONS_ENDING : ANCHOR_ENDING);
    bool is_found = is_folder(stem) && holds_event_files(stem) ? use_lane_folder(anchor, stem)
                    : is_there                                 ? use_anchor(anchor, path)
                                                               : false;
    free(stem);
    if (!is_found && is_link(path))
        return fail(error, "%s: the symbolic link leads nowhere (%s)", path, strerror(failure));
    return is_found || fail(error, "%s: %s", path, strerror(failure));
}
