/* A bit for each subresource: one word and a mask for nearly all, more words for large arrays. */
#ifndef FGI_CELLS_H
#define FGI_CELLS_H

#include "compile/compiler.h"

typedef enum fgi_cell_op {
    FGI_ANY_SET,
    FGI_ANY_CLEAR,
    FGI_SET,
    FGI_CLEAR
} fgi_cell_op;

/* The tests give the answer; the changes, false. */
bool fgi_range_cells(fgi_cells *cells, fg_range whole, fg_range range, fgi_cell_op op);
bool fgi_wide_cells(const fgi_compiler *c, fgi_cells *cells, const fgi_touch *touch,
                    fgi_cell_op op);
void fgi_reset_cells(fgi_compiler *c, fgi_cells *cells, fg_range whole, bool set);

static inline uint32_t fgi_cells_an_aspect(fg_range whole)
{
    return (uint32_t)whole.mips * whole.layers;
}

static inline uint32_t fgi_cell_count(fg_range whole)
{
    return fgi_cells_an_aspect(whole) << (whole.aspects == FGI_DEPTH_STENCIL);
}

/* 0 if the resource has more than a word of them. */
static FGI_INLINE uint64_t fgi_mask_of(fg_range whole, fg_range range)
{
    if (fgi_cell_count(whole) > 64)
        return 0;
    uint64_t mask = UINT64_MAX >> (64 - range.layers) << range.layer;
    for (uint32_t mips = range.mips; --mips;)
        mask |= mask << whole.layers;
    mask <<= range.mip * whole.layers;
    if (whole.aspects != FGI_DEPTH_STENCIL)
        return mask;
    return (range.aspects & FG_DEPTH_ASPECT ? mask : 0) |
           (range.aspects & FG_STENCIL_ASPECT ? mask << fgi_cells_an_aspect(whole) : 0);
}

static FGI_INLINE bool fgi_word_cells(uint64_t *word, uint64_t mask, fgi_cell_op op)
{
    if (op == FGI_SET)
        *word |= mask;
    else if (op == FGI_CLEAR)
        *word &= ~mask;
    else
        return (op == FGI_ANY_SET ? *word : ~*word) & mask;
    return false;
}

static FGI_INLINE bool fgi_touch_cells(const fgi_compiler *c, fgi_cells *cells,
                                       const fgi_touch *touch, fgi_cell_op op)
{
    return touch->mask ? fgi_word_cells(&cells->word, touch->mask, op)
                       : fgi_wide_cells(c, cells, touch, op);
}

/* The subresources of a use: a 3D texture's slices are not apart. */
static inline fg_range fgi_tracked(const fgi_resource *resource, const fg_planned_use *use)
{
    fg_range range = use->range;
    if (resource->whole.view == FG_TEXTURE_3D) {
        range.layer = 0;
        range.layers = 1;
    }
    return range;
}

#endif
