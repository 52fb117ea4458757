/* CASITA, which rewrites Score-P's traces. */
#include "otf2/producers/producer.h"

const struct producer casita_producer = {
    .spellings = (const struct spelling[]){{"casita", TERM_DEFAULT_ARCHIVE}, {0}},
};
