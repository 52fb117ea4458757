/* Sorts every instant of a lane into one class, so that the classes' times add up to the lane's.
 * The timeline, its legend, `summary` and `ranks` all count by this rule, and so they agree.
 *
 * By default a class is a group. The picture can add classes of its own, such as single functions.
 */
#ifndef TVIEW_INDEX_TREE_CLASSES_H
#define TVIEW_INDEX_TREE_CLASSES_H

#include "model/definitions.h"
#include "model/paths.h"

enum {
    /* What these two count as depends on the lane; see lane_class_map. */
    CLASS_NO_CALL = GROUP_COUNT,
    CLASS_THREAD_LIFE,
    CLASS_IDLE,
    FIRST_OWN_CLASS,
    MOST_CLASSES = 32
};

struct classes {
    uint8_t *on_thread; /* Each region's class on a thread, and on a stream. */
    uint8_t *on_stream;
    uint8_t untraced; /* The class of code that runs outside any call. */
    bool are_groups;  /* These are the default classes, whose shares the trees hold. */
};

struct classes classes_by_group(const struct definitions *definitions);
void classes_free(struct classes *classes);

/* The group that a region's own time counts for, where the lane does not matter. */
static inline enum group counted_group(const struct region *region) {
    return region->role == IS_OPENMP_WORK ? GROUP_APPLICATION : region->group;
}

/* The classes as they apply to one lane. */
struct classifier {
    const struct paths *paths;
    const uint8_t *by_region;
    const struct region *stream_regions; /* NULL on a thread. */
};

struct classifier classifier_of(const struct classes *classes,
                                const struct definitions *definitions, const struct paths *paths,
                                uint32_t lane);

/* The region that has a stream's time. As in `gpu`, a kernel wins over a copy that it overlaps. */
uint32_t stream_counted_region(const struct classifier *classifier, uint32_t path);

/* The region that has a stack's time, or NONE. */
static inline uint32_t counted_region(const struct classifier *classifier, uint32_t path) {
    return classifier->stream_regions ? stream_counted_region(classifier, path)
                                      : paths_get(classifier->paths, path)->region;
}

static inline unsigned class_of_region(const struct classifier *classifier, uint32_t region) {
    return region == NONE ? CLASS_NO_CALL : classifier->by_region[region];
}

static inline unsigned class_of_path(const struct classifier *classifier, uint32_t path) {
    return class_of_region(classifier, counted_region(classifier, path));
}

#endif
