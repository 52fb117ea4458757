/* The prefixes of a lane's call paths over time. A prefix is the path that forked or created the
 * thread.
 *
 * A stack gets its prefix when its outermost call begins. The lane is cut into the longest
 * stretches in which that call's region decides the prefix, so a lane has just one stretch unless
 * the same region is reached from several paths. */
#ifndef TVIEW_INDEX_THREADS_PREFIXES_H
#define TVIEW_INDEX_THREADS_PREFIXES_H

#include "index/query/query.h"
#include "index/threads/fork_paths.h"

struct prefix_rule {
    uint32_t region;
    uint32_t prefix;
};

/* A stretch lasts until the next begins. */
struct prefix_stretch {
    ticks begin;
    position step;
    size_t first_rule;
    size_t rule_count;
};

/* A zeroed struct has no prefixes. */
struct prefixes {
    ARRAY(struct prefix_stretch) stretches; /* The first begins at time and step 0. */
    ARRAY(struct prefix_rule) rules;        /* By stretch, then region. No prefix is PATH_ROOT. */
};

void prefixes_free(struct prefixes *prefixes);

/* The stretch that holds a step. This and the next function need a lane that has stretches. */
const struct prefix_stretch *stretch_of_step(const struct prefixes *prefixes, position step);
/* The first stretch that can have a step at `time` or later. */
const struct prefix_stretch *stretch_reaching(const struct prefixes *prefixes, ticks time);

uint32_t stretch_prefix(const struct prefixes *prefixes, const struct prefix_stretch *stretch,
                        uint32_t region);
/* Puts the prefix before a path that is on the stack in this stretch. */
uint32_t stretch_continue(const struct prefixes *prefixes, const struct prefix_stretch *stretch,
                          struct fork_paths *fork_paths, uint32_t path);

/* Builds a lane's prefixes. Start zeroed. */
struct prefix_writer {
    struct prefixes prefixes;
    struct prefix_stretch open;
    struct map by_region;
};

/* Takes a lane's outermost calls, in order. */
void prefix_writer_add(struct prefix_writer *writer, ticks time, position step,
                       struct prefix_rule rule);
struct prefixes prefix_writer_finish(struct prefix_writer *writer);

#endif
