/* Graph files for the content tests. */
#ifndef CONTENT_GRAPHS_H
#define CONTENT_GRAPHS_H

#include "run/runner.h"

/* Checks the graph with these resources and passes: the items of two JSON lists, with ' for ". */
fg_result check_graph(runner *on, const char *resources, const char *passes, fg_error *error);

#define TEXTURE(name, format, more)                                                                \
    "{'name':'" name "','type':'texture','format':'" format "','width':16,'height':16" more "}"
#define BUFFER(name, more) "{'name':'" name "','type':'buffer','size':1024" more "}"
#define IMPORTED ",'imported':true"
#define USE(resource, as, more) "{'resource':'" resource "','as':'" as "'" more "}"
#define CLEAR ",'load':'clear'"
#define DISCARD ",'load':'discard'"
#define PASS(name, type, reads, writes)                                                            \
    "{'name':'" name "','type':'" type "','reads':[" reads "],'writes':[" writes "]}"

#endif
