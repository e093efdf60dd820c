/* A bit for each subresource: one word and a mask for nearly all, rows of words for large arrays.
 */
#ifndef FGI_CELLS_H
#define FGI_CELLS_H

#include "compile/compiler.h"

typedef enum fgi_cell_op {
    FGI_ANY_SET,
    FGI_ANY_CLEAR,
    FGI_SET,
    FGI_CLEAR
} fgi_cell_op;

/* For a range of any resource. The tests give the answer; the changes, false. */
bool fgi_cells(fgi_resource *resource, fg_range range, fgi_cell_op op);
uint64_t fgi_mask_of(fg_range whole, fg_range range);
void fgi_reset_wide_cells(fgi_compiler *c, fgi_resource *resource, bool set);

static inline void fgi_reset_cells(fgi_compiler *c, fgi_resource *resource, bool set)
{
    resource->bits = set ? UINT64_MAX : 0;
    if (resource->split)
        fgi_reset_wide_cells(c, resource, set);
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

static FGI_INLINE bool fgi_use_cells(fgi_resource *resource, const fg_planned_use *use,
                                     const fgi_touch *touch, fgi_cell_op op)
{
    return touch->mask ? fgi_word_cells(&resource->bits, touch->mask, op)
                       : fgi_cells(resource, use->range, op);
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
