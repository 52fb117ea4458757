#include "otf2/write/copied_markers.h"

#include "otf2/archive/contents.h"

static bool is_selected(const struct marker *marker, const struct archive *source,
                        const struct selection *selection) {
    uint32_t lane = marker->lane;
    return marker->time < selection->window.end &&
           marker->time + LARGER(marker->duration, 1) > selection->window.begin &&
           (lane == NONE || rank_set_holds(&selection->ranks, rank_of(&source->definitions, lane)));
}

static uint64_t scope_id_of(const struct marker *marker, const struct numbering *numbering) {
    static const uint8_t spaces[] = {[OTF2_MARKER_SCOPE_LOCATION_GROUP] = ID_LOCATION_GROUP,
                                     [OTF2_MARKER_SCOPE_SYSTEM_TREE_NODE] = ID_NODE,
                                     [OTF2_MARKER_SCOPE_GROUP] = ID_GROUP,
                                     [OTF2_MARKER_SCOPE_COMM] = ID_COMMUNICATOR};
    bool is_renumbered = marker->scope < COUNT_OF(spaces) && spaces[marker->scope];
    return is_renumbered ? renumbered(numbering, spaces[marker->scope], marker->scope_id)
                         : marker->scope_id;
}

OTF2_ErrorCode copied_markers_write(const struct marker_file *markers, const struct archive *source,
                                    const struct numbering *numbering,
                                    const struct selection *selection, OTF2_Archive *archive) {
    if (markers->markers.count == 0)
        return OTF2_SUCCESS;
    OTF2_MarkerWriter *writer = OTF2_Archive_GetMarkerWriter(archive);
    OTF2_ErrorCode code = writer ? OTF2_SUCCESS : OTF2_ERROR_INVALID;
    array_each(kind, &markers->kinds)
        if (code == OTF2_SUCCESS)
            code = OTF2_MarkerWriter_WriteDefMarker(writer, kind->id, kind->group, kind->category,
                                                    kind->severity);
    array_each(marker, &markers->markers) {
        if (code != OTF2_SUCCESS || !is_selected(marker, source, selection))
            continue;
        ticks begin = LARGER(marker->time, selection->window.begin);
        ticks end = SMALLER(marker->time + marker->duration, selection->window.end);
        code =
            OTF2_MarkerWriter_WriteMarker(writer, begin, end - begin, marker->kind, marker->scope,
                                          scope_id_of(marker, numbering), marker->text);
    }
    return code == OTF2_SUCCESS ? OTF2_Archive_CloseMarkerWriter(archive, writer) : code;
}
