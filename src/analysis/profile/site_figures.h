/* Calls and time per place in the source, for `profile --by site` and `--by line`. The index has no
 * totals of these, so every event in the window is decoded. */
#ifndef TVIEW_ANALYSIS_PROFILE_SITE_FIGURES_H
#define TVIEW_ANALYSIS_PROFILE_SITE_FIGURES_H

#include "analysis/report.h"
#include "otf2/events/call_sites.h"

struct site_figures {
    uint32_t region;
    struct call_site site;
    uint64_t calls;
    ticks inclusive;
    ticks exclusive;
    uint64_t mark; /* Private. */
};

typedef void site_figures_handler(void *context, uint32_t lane, const struct site_figures *figures);

/* Hands over each selected lane's figures, one at a time. By site, they are of the calls that have
 * one. By line, they are of the sampled time, also where it has no line, and count no calls. */
void for_each_site_figures(const struct report_request *request, site_figures_handler *handle,
                           void *context);

#endif
