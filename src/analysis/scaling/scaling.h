/* A complete study for people: in sentences, and as a graph. */
#ifndef TVIEW_ANALYSIS_SCALING_SCALING_H
#define TVIEW_ANALYSIS_SCALING_SCALING_H

#include "analysis/scaling/study.h"

/* Each of these adds to the text. */

/* A place in the program, in few words. */
void say_vertex_briefly(const struct study *study, const struct vertex *vertex, buffer *text);
/* "Strong scaling from 4 to 64 ranks". */
void say_study(const struct study *study, buffer *text);
/* How the run scales as a whole. */
void say_overall(const struct study *study, buffer *text);
/* Where time is lost, and what causes that. */
void say_loss(const struct study *study, const struct vertex *vertex, buffer *text);
/* If there are too few sizes for a fit, a sentence that says so. */
void say_lack_of_fit(const struct study *study, buffer *text);

/* For two decimals, so that there is no -0.00. */
static inline double shown_slope(double slope) {
    return slope > -0.005 && slope <= 0 ? 0 : slope;
}

/* Whether it loses time, other than as the cause of a row above it. */
bool is_worth_telling(const struct study *study, const struct vertex *vertex);

/* These take a request that has a study. */
void print_scaling_text(const struct report_request *request, FILE *out);
void print_scaling_dot(const struct report_request *request, FILE *out);

#endif
