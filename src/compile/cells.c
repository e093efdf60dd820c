/* A bit for each subresource: layer by layer, then mip by mip, then depth before stencil. */
#include "compile/cells.h"

static uint32_t cells_an_aspect(fg_range whole)
{
    return (uint32_t)whole.mips * whole.layers;
}

static uint32_t cell_count(fg_range whole)
{
    return cells_an_aspect(whole) << (whole.aspects == FGI_DEPTH_STENCIL);
}

/* 0 if the resource has more than a word of them. */
uint64_t fgi_mask_of(fg_range whole, fg_range range)
{
    if (cell_count(whole) > 64)
        return 0;
    uint64_t row = UINT64_MAX >> (64 - range.layers) << range.layer;
    uint64_t mask = 0;
    for (uint32_t mip = range.mip; mip < (uint32_t)range.mip + range.mips; mip++)
        mask |= row << mip * whole.layers;
    if (whole.aspects != FGI_DEPTH_STENCIL)
        return mask;
    return (range.aspects & FG_DEPTH_ASPECT ? mask : 0) |
           (range.aspects & FG_STENCIL_ASPECT ? mask << cells_an_aspect(whole) : 0);
}

void fgi_reset_wide_cells(fgi_compiler *c, fgi_resource *resource, bool set)
{
    uint32_t words = (cell_count(resource->whole) + 63) / 64;
    if (words == 1)
        return;
    if (!resource->wide_bits)
        resource->wide_bits = FGI_TAKE(c, uint64_t, words);
    memset(resource->wide_bits, set ? UINT8_MAX : 0, words * sizeof(uint64_t));
}

static bool apply_to_span(uint64_t *words, uint32_t first, uint32_t count, fgi_cell_op op)
{
    uint32_t last = first + count - 1;
    uint64_t mask = UINT64_MAX << first % 64;
    for (uint32_t word = first / 64; word < last / 64; word++, mask = UINT64_MAX)
        if (fgi_word_cells(&words[word], mask, op))
            return true;
    return fgi_word_cells(&words[last / 64], mask & UINT64_MAX >> (63 - last % 64), op);
}

bool fgi_cells(fgi_resource *resource, fg_range range, fgi_cell_op op)
{
    fg_range whole = resource->whole;
    uint64_t *words = resource->wide_bits ? resource->wide_bits : &resource->bits;
    bool all_layers = range.layers == whole.layers;
    uint32_t rows = all_layers ? 1 : range.mips;
    uint32_t count = all_layers ? cells_an_aspect(range) : range.layers;
    for (uint32_t aspect = 1, base = 0; aspect <= whole.aspects; aspect *= 2) {
        for (uint32_t row = 0; aspect & range.aspects && row < rows; row++)
            if (apply_to_span(words, base + (range.mip + row) * whole.layers + range.layer, count,
                              op))
                return true;
        base += aspect & whole.aspects ? cells_an_aspect(whole) : 0;
    }
    return false;
}
