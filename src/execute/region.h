/* The regions of transfers, checked against their resources and what the pass declared. */
#ifndef FGI_REGION_H
#define FGI_REGION_H

#include "execute/executor.h"

/* A region that a callback named, and the declared use that it lies in. */
typedef struct fgi_side {
    fg_site site;
    uint32_t resource; /* FG_NONE for a staging buffer */
    uint64_t bytes;
    uint8_t layout;
} fgi_side;

/* False, having failed the frame, unless the region can be that side of a transfer now. `as_bytes`
   says that the other side is a buffer, or the host. */
bool fgi_find_side(fgi_context *context, const fg_region *region, bool target, bool as_bytes,
                   fgi_side *s);
/* Fails the frame, and returns false. */
bool fgi_refuse_side(fgi_context *context, fg_result code, const fgi_side *s, const char *fault);
bool fgi_in_hook(const fgi_context *context);
bool fgi_is_texture(const fgi_side *s);
/* Of the texels of a texture's side, as they lie in a buffer. */
fg_format fgi_side_format(const fgi_side *s);
fg_readback fgi_side_extent(const fgi_side *s);

#endif
