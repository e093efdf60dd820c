target_sources(framegraph_inspect PRIVATE check.c clocks.c contents.c hazards.c memory.c order.c
               replay.c steps.c structure.c touches.c)
