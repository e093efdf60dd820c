/* What the resources of one frame and the lasting ones share. */
#ifndef FGI_RESOURCE_H
#define FGI_RESOURCE_H

#include "declare/shape.h"

/* resource.c */
/* Keeps the error of a descriptor, which may be NULL. Returns none. */
FGI_COLD fg_resource fgi_refuse_resource(fg_graph *graph, const char *name,
                                         const fg_resource_desc *desc, const char *fault);
bool fgi_key_of_import(fg_graph *graph, const char *name, const fg_import_desc *desc,
                       fg_declared_resource *key);

/* lasting.c */
void fgi_follow_sizes(fg_graph *graph);
void fgi_gather_lasting(fg_graph *graph);

#endif
