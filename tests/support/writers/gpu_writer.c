#include "tests/support/writers/gpu_writer.h"

void trace_writer_define_launch_clues(struct trace_writer *writer) {
    OTF2_GlobalDefWriter *global = trace_writer_global_definitions(writer);
    OTF2_GlobalDefWriter_WriteAttribute(global, 0, trace_writer_string(writer, "CUDA_STREAM_REF"),
                                        0, OTF2_TYPE_LOCATION);
    OTF2_GlobalDefWriter_WriteParameter(global, 0, trace_writer_string(writer, "callsite id"),
                                        OTF2_PARAMETER_TYPE_UINT64);
}

void trace_writer_clued_call(struct trace_writer *writer, uint32_t location, struct range span,
                             const char *region, uint32_t stream, uint32_t call_site) {
    OTF2_EvtWriter *events = trace_writer_events(writer, location);
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    if (stream != NONE)
        OTF2_AttributeList_AddLocationRef(attributes, 0, stream);
    OTF2_EvtWriter_Enter(events, attributes, span.begin, trace_writer_region(writer, region));
    OTF2_AttributeList_Delete(attributes);
    if (call_site != NONE)
        OTF2_EvtWriter_ParameterUnsignedInt(events, NULL, span.begin, 0, call_site);
    trace_writer_leave(writer, location, span.end, region);
}
