#include "filters/glob.h"

#include "base/text/names.h"
#include "filters/filter.h"

#include <fnmatch.h>
#include <string.h>

static bool is_special(char character) {
    return character == '*' || character == '?' || character == '[' || character == '\\';
}

bool glob_matches(const char *glob, const char *name) {
    /* Thousands of rules may meet thousands of regions, and most differ early. fnmatch would first
     * convert both texts to wide characters. */
    for (size_t i = 0; !is_special(glob[i]); i++) {
        if (glob[i] != name[i])
            return false;
        if (glob[i] == '\0')
            return true;
    }
    return fnmatch(glob, name, 0) == 0;
}

bool glob_has_wildcard(const char *glob) {
    return strpbrk(glob, "*?[") != NULL;
}

char *glob_for_name(const char *name) {
    buffer glob = {0};
    for (; *name; name++) {
        if (is_special(*name))
            buffer_add(&glob, "\\");
        if (*name == '\n')
            buffer_add(&glob, "[[:cntrl:]]"); /* A line break would end the glob. */
        else
            buffer_add_bytes(&glob, name, 1);
    }
    return buffer_take(&glob);
}

char *glob_for_label(const char *label) {
    if (!(strstr(label, "...") || strpbrk(label, "<(")) || !label[strspn(label, ".")])
        return NULL;
    char *escaped = glob_for_name(label);
    /* A C++ name may also have lost its scopes without a mark. */
    char *glob = string_format("*%s", escaped);
    free(escaped);
    for (char *dots = glob; (dots = strstr(dots, "..."));)
        memset(dots, '*', strspn(dots, "."));
    return glob;
}

bool region_has_label(const struct region *region, const char *label, const char *glob) {
    return name_has_form(region->short_name, label) ||
           (glob && glob_matches(glob, region->short_name));
}
