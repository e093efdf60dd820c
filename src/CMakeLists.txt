fg_library(core
  base/format.c base/memory.c
  declare/builder.c declare/camera.c declare/frame_pass.c declare/graph.c declare/lasting.c
  declare/options.c declare/recipe.c declare/renders.c declare/resource.c declare/shape.c
  declare/tree.c declare/uses.c
  compile/alias.c compile/barriers.c compile/boundary.c compile/cache.c compile/cells.c
  compile/check.c compile/compile.c compile/contents.c compile/cull.c compile/frugal.c
  compile/layout.c compile/links.c compile/measure.c compile/merge.c compile/order.c
  compile/overlap.c compile/pack.c compile/place.c compile/precedence.c compile/queues.c
  compile/refine.c compile/runs.c compile/schedule.c compile/states.c compile/targets.c
  execute/context.c execute/factory.c execute/fill.c execute/frame.c execute/lifetime.c
  execute/objects.c execute/outsiders.c execute/parallel.c execute/poison.c execute/realize.c
  execute/record.c execute/region.c execute/staging.c execute/timing.c execute/transfer.c
  backend/null/null.c)
