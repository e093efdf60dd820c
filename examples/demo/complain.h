#ifndef DEMO_COMPLAIN_H
#define DEMO_COMPLAIN_H

#include <framegraph/framegraph.h>

/* Prints one line on standard error, and returns false for the caller to pass on. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

/* Whether a call on the graph gave FG_OK. Complains if not. */
bool succeeded(const fg_graph *graph, fg_result result);

#endif
