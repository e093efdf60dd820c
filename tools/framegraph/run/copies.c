/* The stand-in for a copy pass: each source goes to a target, and with no source it makes data. */
#include "stand_in.h"

#include <stdlib.h>

enum {
    UPLOAD_WORDS = 1024 /* at the start of a buffer; the rest is cleared */
};

static fg_region region_of(const stand_in *self, const fg_file_use *entry, uint32_t mip)
{
    const fg_use *use = &entry->use;
    fg_region region = {.resource = self->shared->handles[entry->resource]};
    if (desc_of(self->shared->script, entry)->type != FG_BUFFER) {
        region.mip = use->mip + mip;
        region.layer = use->layer;
        region.layers = use->layers;
        region.aspect = (fg_aspect)(use->aspects == FGI_DEPTH_STENCIL ? 0 : use->aspects);
    }
    return region;
}

static void fill_buffer(fg_context *context, const stand_in *self, const fg_file_use *target,
                        uint32_t seed)
{
    uint32_t words[UPLOAD_WORDS];
    for (uint32_t i = 0; i < UPLOAD_WORDS; i++)
        words[i] = scramble(seed + i);
    for (uint32_t i = 0; i < HEADER_END / 4 && self->shared->script->headed[target->resource]; i++)
        words[i] = header_words[i].base + header_words[i].step * (words[i] % header_words[i].count);
    uint64_t size = desc_of(self->shared->script, target)->size;
    fg_region region = region_of(self, target, 0);
    region.size = FGI_MIN(size, sizeof words);
    fg_upload(context, &region, words, region.size);
    if (size > region.size)
        fg_clear(context, &(fg_region){region.resource, .offset = region.size},
                 &(fg_clear_value){.uints = {seed}});
}

static fg_clear_value value_for(const fg_resource_desc *desc, uint32_t seed)
{
    fg_clear_value value = {0};
    if (aspects_of(desc) != FG_COLOR_ASPECT) {
        value.depth.depth = (float)(seed % 1023 + 1) / 1024;
        value.depth.stencil = seed >> 24;
        return value;
    }
    for (uint32_t i = 0; i < 4; i++, seed >>= 8) {
        if (is_integer(desc->format))
            value.uints[i] = seed & (i < 3 ? 127 : 3);
        else
            value.color[i] = (float)(seed & 255) / 255;
    }
    return value;
}

/* The mask keeps every kind of float finite. */
static void upload_layer(fg_context *context, const fg_resource_desc *desc, const fg_region *region,
                         uint32_t seed)
{
    const fg_format_info *format = fg_describe_format(desc->format);
    size_t size = (size_t)fgi_mip_extent(desc->width, region->mip) *
                  fgi_mip_extent(desc->height, region->mip) *
                  fgi_mip_extent(desc->depth, region->mip) * format->bytes;
    uint32_t *words = must_allocate(size / 4 + 1, sizeof *words);
    for (size_t i = 0; i <= size / 4; i++)
        words[i] = scramble(seed + (uint32_t)i) & (format->number == FG_FLOAT ? 0x37373737U : ~0U);
    fg_upload(context, region, words, size);
    free(words);
}

/* A transfer queue cannot clear textures. */
static void fill_texture(fg_context *context, const stand_in *self, const fg_file_use *target,
                         uint32_t seed)
{
    const fg_resource_desc *desc = desc_of(self->shared->script, target);
    bool uploads = self->shared->script->file.passes[self->index].flags & FG_PASS_ASYNC;
    for (uint32_t mip = 0; mip < target->use.mips; mip++) {
        fg_region region = region_of(self, target, mip);
        region.layers = 1;
        for (; region.layer < target->use.layer + target->use.layers; region.layer++) {
            seed = scramble(seed + 1);
            fg_clear_value value = value_for(desc, seed);
            if (uploads)
                upload_layer(context, desc, &region, seed);
            else
                fg_clear(context, &region, &value);
        }
    }
}

void perform_copies(fg_context *context, const stand_in *self, uint32_t seed)
{
    uint32_t sources = self->use_count && !self->uses[0].writes ? self->use_count / 2 : 0;
    for (uint32_t i = sources; i < self->use_count; i++) {
        const fg_file_use *target = &self->uses[i];
        if (sources) {
            for (uint32_t mip = 0; mip < target->use.mips; mip++) {
                fg_region to = region_of(self, target, mip);
                fg_region from = region_of(self, target - sources, mip);
                fg_copy(context, &to, &from);
            }
        } else if (desc_of(self->shared->script, target)->type == FG_BUFFER) {
            fill_buffer(context, self, target, scramble(seed + i));
        } else {
            fill_texture(context, self, target, scramble(seed + i));
        }
    }
}
