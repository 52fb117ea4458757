#include "base/files/home.h"

#include "base/array.h"

#include <stdlib.h>

char *expand_home(const char *path) {
    bool names_home = path[0] == '~' && (path[1] == '/' || path[1] == '\0');
    const char *home = names_home ? getenv("HOME") : NULL;
    return home && *home ? string_format("%s%s", home, path + 1) : string_copy(path);
}

const char *option_path(const char *value) {
    static ARRAY(char *) paths;
    if (!value)
        return NULL;
    array_push(&paths, expand_home(value));
    return *array_last(&paths);
}
