#include "filters/labels.h"

#include "base/text/names.h"
#include "filters/filter.h"
#include "filters/glob.h"

#include <string.h>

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
