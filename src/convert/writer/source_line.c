#include "convert/writer/source_line.h"

#include "base/memory.h"
#include "base/text/demangle.h"

#include <string.h>

char *readable_name(const char *name) {
    static const char separator[] = "_MOD_";
    if (strcmp(name, "MAIN__") == 0)
        return string_copy("MAIN");
    const char *found = strncmp(name, "__", 2) == 0 ? strstr(name + 2, separator) : NULL;
    if (!found)
        return demangled(name);
    return string_format("%.*s::%s", (int)(found - name - 2), name + 2, found + strlen(separator));
}
