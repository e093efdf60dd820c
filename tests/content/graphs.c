#include "graphs.h"

#include "support/test.h"

#include <stdio.h>
#include <string.h>

fg_result check_graph(runner *on, const char *resources, const char *passes, fg_error *error)
{
    char text[8192];
    int size = snprintf(text, sizeof text, "{'version':1,'resources':[%s],'passes':[%s]}",
                        resources, passes);
    assert_true(size < (int)sizeof text);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    fg_graph_file *file = fg_parse_graph_file("test", text, (size_t)size, NULL, error);
    if (!file)
        fail_msg("%s", error->message);
    fg_result result = check_file(on, file, &(run_desc){.scale = 1, .frames = 3}, error);
    fg_free_graph_file(file);
    return result;
}
