/* A run that was killed. */
#include "analysis/findings/inquiry.h"
#include "analysis/hang/standstill_findings.h"

void inquire_into_the_standstill(struct inquiry *inquiry) {
    if (inquiry->window.end + 1 < trace_range(inquiry->trace).end)
        return;
    standstill_findings all =
        standstill_findings_new(inquiry->trace, &inquiry->halt, inquiry->request->cancel);
    array_each(standstill, &all) {
        /* The run came to no end, so all of its time is lost; the first finding stands for that. */
        double stood = (double)SMALLER(standstill->still, range_length(inquiry->window)) *
                       (double)standstill->ranks;
        double cost =
            standstill == all.items ? inquiry->capacity : SMALLER(stood, inquiry->capacity);
        struct finding *finding = add_finding(inquiry, "standstill", cost);
        buffer_add(&finding->title, standstill->title);
        buffer_add(&finding->explanation, standstill->explanation);
        if (standstill->lane != NONE)
            place_at(finding, NULL, standstill->lane, standstill->span);
        finding->scene.view = "standstill";
        finding->scene.span = (struct range){0};
    }
    standstill_findings_free(&all);
}
