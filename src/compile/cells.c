/* A bit for each subresource: layer by layer, then mip by mip, then depth before stencil. */
#include "compile/cells.h"

void fgi_reset_cells(fgi_compiler *c, fgi_cells *cells, fg_range whole, bool set)
{
    uint32_t words = (fgi_cell_count(whole) + 63) / 64;
    cells->word = set ? UINT64_MAX : 0;
    if (words > 1)
        cells->wide = FGI_FILLED(c, uint64_t, words, set ? UINT8_MAX : 0);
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

bool fgi_range_cells(fgi_cells *cells, fg_range whole, fg_range range, fgi_cell_op op)
{
    uint64_t *words = cells->wide ? cells->wide : &cells->word;

    bool all_layers = range.layers == whole.layers;
    uint32_t rows = all_layers ? 1 : range.mips;
    uint32_t count = all_layers ? fgi_cells_an_aspect(range) : range.layers;
    for (uint32_t aspect = 1, base = 0; aspect <= whole.aspects; aspect *= 2) {
        for (uint32_t row = 0; aspect & range.aspects && row < rows; row++)
            if (apply_to_span(words, base + (range.mip + row) * whole.layers + range.layer, count,
                              op))
                return true;
        base += aspect & whole.aspects ? fgi_cells_an_aspect(whole) : 0;
    }
    return false;
}

bool fgi_wide_cells(const fgi_compiler *c, fgi_cells *cells, const fgi_touch *touch, fgi_cell_op op)
{
    fg_range whole = touch->resource->whole;
    fg_range range = c->uses[touch->use].range;
    if (range.mips > 1 || range.layers > 1 || whole.aspects == FGI_DEPTH_STENCIL)
        return fgi_range_cells(cells, whole, range, op);
    uint32_t cell = (uint32_t)range.mip * whole.layers + range.layer;
    return fgi_word_cells(&cells->wide[cell / 64], UINT64_C(1) << cell % 64, op);
}
