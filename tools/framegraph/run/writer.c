/* Adding resources, passes and uses to a script. */
#include "writer.h"

enum {
    DIGEST_BYTES = 1024
};

void append(use_list *list, fg_file_use use)
{
    must_reserve(&list->items, &list->capacity, list->count + 1, sizeof use);
    list->items[list->count++] = use;
}

uint32_t add_resource(script *self, fg_file_resource resource)
{
    uint32_t index = self->resource_count++;
    must_reserve(&self->file.resources, &self->capacity.resources, index + 1, sizeof resource);
    must_reserve(&self->headed, &self->capacity.headed, index + 1, sizeof *self->headed);
    self->file.resources[index] = resource;
    return index;
}

uint32_t add_scratch(script *self, const char *name, fg_resource_desc desc)
{
    return add_resource(
        self, (fg_file_resource){
                  .name = name, .desc.resource = desc, .origin = FG_TRANSIENT, .twin = FG_NONE});
}

uint32_t add_digest(script *self, const char *name)
{
    return add_scratch(self, name, (fg_resource_desc){.type = FG_BUFFER, .size = DIGEST_BYTES});
}

void add_pass(script *self, fg_file_pass pass, role part)
{
    uint32_t index = self->pass_count++;
    must_reserve(&self->file.passes, &self->capacity.passes, index + 1, sizeof pass);
    must_reserve(&self->roles, &self->capacity.roles, index + 1, sizeof part);
    pass.first_use = self->use_count;
    pass.use_count = pass.first_link = pass.link_count = 0;
    self->file.passes[index] = pass;
    self->roles[index] = part;
}

void add_use(script *self, fg_file_use use, bool performed)
{
    must_reserve(&self->file.uses, &self->capacity.uses, self->use_count + 1, sizeof use);
    self->file.uses[self->use_count++] = use;
    self->file.passes[self->pass_count - 1].use_count++;
    self->roles[self->pass_count - 1].performed += performed;
}

void add_link(script *self, fg_declared_link link)
{
    must_reserve(&self->file.links, &self->capacity.links, self->file.link_count + 1, sizeof link);
    self->file.links[self->file.link_count++] = link;
}

void add_helper(script *self, const char *name, fg_pass_kind kind, uint32_t flags)
{
    flags &= kind == FG_RENDER ? ~(uint32_t)FG_PASS_ASYNC : ~0U;
    add_pass(self, (fg_file_pass){.name = name, .kind = kind, .flags = flags}, (role){kind, 0});
}

static fg_resource_type view_of(const fg_resource_desc *desc, const fg_use *use)
{
    bool whole = use->layers == desc->layers;
    if (use->view && (use->view != FG_TEXTURE_CUBE || use->usage == FG_SAMPLED))
        return use->view;
    if (desc->type == FG_TEXTURE_3D ||
        (desc->type == FG_TEXTURE_CUBE && whole && use->usage == FG_SAMPLED))
        return desc->type;
    return use->layers == 1 ? FG_TEXTURE_2D : FG_TEXTURE_ARRAY;
}

fg_file_use made_explicit(const script *self, fg_file_use entry)
{
    const fg_resource_desc *desc = desc_of(self, &entry);
    fg_use *use = &entry.use;
    bool target = fgi_is_target(use->usage);
    bool buffer = desc->type == FG_BUFFER;
    uint32_t layers = target && desc->type == FG_TEXTURE_3D ? fgi_mip_extent(desc->depth, use->mip)
                                                            : desc->layers;
    if (!use->mips)
        use->mips = target || buffer ? 1 : desc->mips - use->mip;
    if (!use->layers)
        use->layers = buffer ? 1 : layers - use->layer;
    if (!use->aspects)
        use->aspects = aspects_of(desc);
    if (use->usage == FG_SAMPLED && use->aspects == FGI_DEPTH_STENCIL)
        use->aspects = FG_DEPTH_ASPECT;
    if (is_bound(use->usage) && !buffer)
        use->view = view_of(desc, use);
    entry.whole = false;
    return entry;
}

fg_file_use new_use(const script *self, uint32_t resource, fg_usage usage, bool writes,
                    const fg_use *like)
{
    fg_use use = like ? *like : (fg_use){0};
    use.usage = usage;
    use.load = writes ? FG_DISCARD : FG_KEEP;
    return made_explicit(self, (fg_file_use){use, resource, FG_NO_SLOT, writes, false});
}

void read_in_shader(script *self, uint32_t resource, const fg_use *range)
{
    fg_use part = *range;
    bool buffer = self->file.resources[resource].desc.resource.type == FG_BUFFER;
    for (uint32_t aspect = FG_COLOR_ASPECT; aspect <= FG_STENCIL_ASPECT; aspect <<= 1) {
        part.aspects = aspect;
        if (range->aspects & aspect)
            add_use(self, new_use(self, resource, buffer ? FG_STORAGE : FG_SAMPLED, false, &part),
                    true);
    }
}
