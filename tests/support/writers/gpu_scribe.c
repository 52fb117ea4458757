#include "tests/support/writers/gpu_scribe.h"

void scribe_define_launch_clues(struct scribe *scribe) {
    OTF2_GlobalDefWriter *global = scribe_global_definitions(scribe);
    OTF2_GlobalDefWriter_WriteAttribute(global, 0, scribe_string(scribe, "CUDA_STREAM_REF"), 0,
                                        OTF2_TYPE_LOCATION);
    OTF2_GlobalDefWriter_WriteParameter(global, 0, scribe_string(scribe, "callsite id"),
                                        OTF2_PARAMETER_TYPE_UINT64);
}

void scribe_clued_call(struct scribe *scribe, uint32_t location, struct range span,
                       const char *region, uint32_t stream, uint32_t call_site) {
    OTF2_EvtWriter *events = scribe_events(scribe, location);
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    if (stream != NONE)
        OTF2_AttributeList_AddLocationRef(attributes, 0, stream);
    OTF2_EvtWriter_Enter(events, attributes, span.begin, scribe_region(scribe, region));
    OTF2_AttributeList_Delete(attributes);
    if (call_site != NONE)
        OTF2_EvtWriter_ParameterUnsignedInt(events, NULL, span.begin, 0, call_site);
    scribe_leave(scribe, location, span.end, region);
}
