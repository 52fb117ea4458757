#include "otf2/archive/foreign.h"

#include <fnmatch.h>
#include <string.h>

const char sion_advice[] = "the events are in SIONlib containers, which tview cannot read; record "
                           "again with SCOREP_TRACING_USE_SION=false";
static const char otf1[] = "this is a trace in the older OTF1 format, not OTF2; open it in ViTE or "
                           "Vampir, or record again with `tview record` or Score-P";
static const char cube[] = "this is a Cube profile, which has no events; open it in Cube, or "
                           "record again with SCOREP_ENABLE_TRACING=true";
static const char nsight_systems[] = "this is an Nsight Systems report, not OTF2; open it in "
                                     "nsys-ui, or record again with `tview record`";
static const char nsight_compute[] = "this is an Nsight Compute report, not OTF2; open it in "
                                     "ncu-ui, or record again with `tview record`";
static const char tarball[] = "this is a tarball; unpack it with `tar xf`, and name the folder";
static const char zip[] = "this is a zip file; unpack it with `unzip`, and name the folder";
static const char compressed[] =
    "this is a compressed file; unpack it (a tarball with `tar xf`), and name the folder";

const char *foreign_by_name(const char *path) {
    static const char *const names[][2] = {
        {"*.otf", otf1},
        {"*.events", otf1},
        {"*.events.z", otf1},
        {"*.def.z", otf1},
        {"*.cubex", cube}, /* A tarball, by its content. */
        {"*.cube", cube},
        {"*.cube.gz", cube},
        {"*.sion", sion_advice},
        {"*.nsys-rep", nsight_systems},
        {"*.qdrep", nsight_systems},
        {"*.ncu-rep", nsight_compute},
        {"*.tar", tarball},
        {"*.tar.*", tarball},
        {"*.tgz", tarball},
        {"*.zip", zip},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i][0], basename(path), 0) == 0)
            return names[i][1];
    return NULL;
}

#define SIGNATURE(offset, text, advice)                                                            \
    { offset, sizeof(text) - 1, text, advice }

const char *foreign_by_content(const uint8_t *start, size_t size) {
    static const struct {
        size_t offset;
        size_t size;
        const char *bytes;
        const char *advice;
    } signatures[] = {
        SIGNATURE(0, "sion", sion_advice),
        SIGNATURE(0, "NVIDIA Tegra Profiler Report", nsight_systems),
        SIGNATURE(0, "NVR\0", nsight_compute),
        SIGNATURE(257, "ustar", tarball),
        SIGNATURE(0, "PK\3\4", zip),
        SIGNATURE(0, "\x1f\x8b", compressed),         /* gzip */
        SIGNATURE(0, "BZh", compressed),              /* bzip2 */
        SIGNATURE(0, "\3757zXZ", compressed),         /* xz */
        SIGNATURE(0, "\x28\xb5\x2f\xfd", compressed), /* zstd */
    };
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (signatures[i].offset + signatures[i].size <= size &&
            memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].size) == 0)
            return signatures[i].advice;
    return NULL;
}
