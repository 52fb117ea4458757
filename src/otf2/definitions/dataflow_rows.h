/* How an archive holds the totals of data flow: as rows of text, each a property of its process's
 * location group. docs/dataflow.md defines the rows. Users keep their archives, so a row that
 * changes its meaning needs a new version, and a reader that still knows the old one. */
#ifndef TVIEW_OTF2_DEFINITIONS_DATAFLOW_ROWS_H
#define TVIEW_OTF2_DEFINITIONS_DATAFLOW_ROWS_H

/* A property's name is this prefix and the row's number, from 0. */
#define DATAFLOW_PROPERTY "TVIEW::DATAFLOW::"

enum { DATAFLOW_VERSION = 1 };

#endif
