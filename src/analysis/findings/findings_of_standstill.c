/* The finding on a run that was killed. */
#include "analysis/findings/context.h"
#include "analysis/hang/standstill_findings.h"

void examine_standstill(struct findings_context *context) {
    if (context->window.end + 1 < trace_range(context->trace).end)
        return;
    standstill_findings all =
        standstill_findings_new(context->trace, &context->halt, context->request->cancel);
    array_each(standstill, &all) {
        /* The run came to no end, so all of its time is lost; the first finding stands for that. */
        double stood = (double)SMALLER(standstill->still, range_length(context->window)) *
                       (double)standstill->ranks;
        double cost =
            standstill == all.items ? context->capacity : SMALLER(stood, context->capacity);
        struct finding *finding = add_finding(context, "standstill", cost);
        buffer_add(&finding->title, standstill->title);
        buffer_add(&finding->explanation, standstill->explanation);
        if (standstill->lane != NONE)
            place_at(finding, NULL, standstill->lane, standstill->span);
        finding->scene.view = "standstill";
        finding->scene.span = (struct range){0};
    }
    standstill_findings_free(&all);
}
