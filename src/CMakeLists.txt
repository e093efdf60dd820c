fg_library(core base/format.c base/memory.c)
