/* An open OTF2 archive: its definitions in our words, and the way to each lane's events.
 * Any number of threads may use it at once. */
#ifndef TVIEW_OTF2_ARCHIVE_ARCHIVE_H
#define TVIEW_OTF2_ARCHIVE_ARCHIVE_H

#include "model/anomaly.h"
#include "model/definitions.h"
#include "otf2/archive/fingerprints.h"
#include "otf2/producers/producer.h"

/* Where one of the values in a metric's records goes. */
struct series_source {
    uint32_t counter; /* NONE if its member is not defined. */
    double scale;
};

struct archive {
    struct definitions definitions;
    bool clocks_are_shifted; /* By translations_restart, or before the archive was written. */

    uint64_t fingerprint; /* Of the definitions; see otf2/archive/fingerprints.h. */
    /* Damage to the anchor and the global definitions. It is found anew at each opening, so no
     * index file holds it. */
    anomaly_list anomalies;

    /* The rest is private to this folder. */
    struct anchor anchor;
    int folder; /* Of the lanes' files, so that the way there is not looked up for each; or -errno.
                 */
    struct catalog catalog;
    const struct producer *producer;
    struct map attribute_terms; /* From an id to an `enum term`. */
    struct map parameter_terms;
    bool names_callers;      /* Some attribute is a TERM_CALLER. */
    struct map region_by_id; /* These map the producer's global ids to our indexes. */
    struct map lane_by_location;
    struct map lane_by_location_group; /* The first lane. */
    struct map communicator_by_id;
    struct map context_by_id;
    struct map series_by_metric; /* A pair: the first of its series, and how many it has. */
    ARRAY(struct series_source) series;
    struct map io_handle_by_id;
    struct map io_file_by_id;
    struct map io_layer_by_id;
    struct translations *translations;
    struct mappings *mappings;
    struct lane_fingerprints *lane_fingerprints;
};

/* Reads the anchor and the global definitions. Returns NULL on failure. */
struct archive *archive_open(const char *path, struct error *error);
void archive_close(struct archive *archive);

/* Opens a lane's "evt" or "def" file like open_regular_file. */
int archive_open_lane_file(const struct archive *archive, uint32_t lane, const char *extension,
                           size_t *size);
bool archive_stat_lane_file(const struct archive *archive, uint32_t lane, const char *extension,
                            struct stat *status);
/* The path of a lane's "evt" or "def" file. The caller frees it. */
char *archive_lane_path(const struct archive *archive, uint32_t lane, const char *extension);

#endif
