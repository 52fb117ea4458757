#include "otf2/archive/library.h"

#include "base/text/text.h"

#include <stdio.h>

static _Thread_local char complaint[256];

static OTF2_ErrorCode keep_complaint(void *data, const char *file, uint64_t line,
                                     const char *function, OTF2_ErrorCode code, const char *format,
                                     va_list arguments) {
    (void)data, (void)file, (void)line, (void)function;
    if (!complaint[0] && format) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* The format is libotf2's own. */
        vsnprintf(complaint, sizeof complaint, format, arguments);
#pragma GCC diagnostic pop
        /* A system call's failure comes with a file's name alone. */
        if (text_starts_with(complaint, "POSIX: "))
            snprintf(complaint, sizeof complaint, "%s", OTF2_Error_GetDescription(code));
    }
    return code; /* The result replaces the error, and success would make the library abort. */
}

OTF2_Reader *library_open(const char *anchor_path) {
    complaint[0] = '\0';
    OTF2_Error_RegisterCallback(keep_complaint, NULL);
    OTF2_Reader *reader = OTF2_Reader_Open(anchor_path);
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader) != OTF2_SUCCESS) {
        OTF2_Reader_Close(reader);
        return NULL;
    }
    return reader;
}

const char *library_complaint(void) {
    return complaint[0] ? complaint : "libotf2 gives no reason";
}
