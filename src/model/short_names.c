#include "model/short_names.h"

#include "base/signature.h"

void shorten_region_names(struct definitions *definitions) {
    struct signature signature = {0};
    array_each(region, &definitions->regions) {
        signature_read(&signature, region->name);
        region->short_name = string_copy(buffer_text(&signature.bare));
    }
    signature_free(&signature);
}
