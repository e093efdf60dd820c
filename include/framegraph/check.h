/*
 * The plan checker: a second opinion on a plan, which shares no logic with the compiler. Part of
 * framegraph::inspect. The rules at the top of framegraph.h apply.
 *
 * From the raw declaration it works out what each read must see. Then it replays the plan over
 * consecutive frames by Vulkan's rules of synchronization, and verifies every order, hazard, stage,
 * access and layout, every load, store and fill, the sharing of memory, and the queues.
 */
#ifndef FRAMEGRAPH_CHECK_H
#define FRAMEGRAPH_CHECK_H

#include <framegraph/framegraph.h>
#include <framegraph/plan.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Checks `plan` against the graph's built frame and its device. NULL means the graph's own plan;
   another is borrowed during the call. A fault gives FG_ERROR_CHECK, and `error`, if given, names
   the passes and the resource. A frame that is not built gives FG_ERROR_CALL_ORDER. */
FG_API fg_result fg_check_plan(fg_graph *graph, const fg_plan *plan, fg_error *error);

/* From now on each fg_build checks its plan, cached or not, and fails if it finds a fault. This
   takes the place of the graph's observer; fg_set_observer(graph, NULL) ends it. */
FG_API void fg_enable_plan_checks(fg_graph *graph);

#ifdef __cplusplus
}
#endif

#endif
