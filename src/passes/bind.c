/* From a shader's bindings to a pass's uses: declaring them, and finding them again. */
#include "passes/programs.h"

static fg_use use_of(const fgi_slot *slot, const fg_bind *bind)
{
    static const fg_usage usages[FGI_SLOT_KIND_COUNT] = {[FGI_TEXTURE] = FG_SAMPLED,
                                                         [FGI_IMAGE] = FG_STORAGE,
                                                         [FGI_UNIFORM_BUFFER] = FG_UNIFORM,
                                                         [FGI_STORAGE_BUFFER] = FG_STORAGE};
    return (fg_use){
        .resource = bind->resource,
        .usage = usages[slot->kind],
        .mip = bind->mip,
        .mips = slot->kind == FGI_IMAGE && !bind->mips ? 1 : bind->mips,
        .layer = bind->layer,
        .layers = slot->view == FG_TEXTURE_2D && bind->layer && !bind->layers ? 1 : bind->layers,
        .aspects = bind->aspects};
}

static fg_result unbound(const fgi_slot *slot, fg_error *error)
{
    return fgi_make_error(error, FG_ERROR_ARGUMENT, "\"%.200s\" has no resource; set bindings[%u]",
                          slot->name, slot->binding);
}

void fg_binds(fg_pass pass, fg_program program, const fg_bind *bindings)
{
    if (!pass.graph)
        return;
    fg_error error;
    const fgi_program *found = fgi_find_program(pass.graph, program, &error);
    if (!found) {
        const fg_frame_pass_desc *owner = fg_describe_frame_pass(pass);
        fgi_complain(pass.graph, owner ? "pass" : "a call of", owner ? owner->name : "fg_binds",
                     &error);
        return;
    }
    for (uint32_t i = 0; i < found->layout.slot_count; i++) {
        const fgi_slot *slot = &found->layout.slots[i];
        if (!bindings || !bindings[slot->binding].resource.id) {
            unbound(slot, &error);
            fgi_complain(pass.graph, "program", found->name, &error);
            return;
        }
        fg_use use = use_of(slot, &bindings[slot->binding]);
        use.stages = slot->stages;
        use.view = slot->view == FG_BUFFER ? FG_INFER_TYPE : slot->view;
        if (slot->written) {
            use.load = bindings[slot->binding].load;
            fg_writes_with(pass, &use);
        } else {
            fg_reads_with(pass, &use);
        }
    }
}

static const char *resource_name(const fg_context *context, const fgi_bound *bound)
{
    return fg_resource_at(fg_context_graph(context), bound->found.use->resource).name;
}

/* A failed look-up has already failed the frame, and that first error is the one that counts. */
static fg_result look_up(fg_context *context, const fg_use *use, fgi_bound *bound, fg_error *error)
{
    *bound = (fgi_bound){.use = *use};
    if (fg_look_up(context, use, &bound->found))
        return FG_OK;
    return fgi_make_error(error, FG_ERROR_UNDECLARED, "it binds what the pass did not declare");
}

static fg_result place_in_buffer(const fg_context *context, const fg_bind *bind, uint32_t alignment,
                                 uint64_t needed, fgi_bound *bound, fg_error *error)
{
    uint64_t whole = bound->found.shape->size;
    if (bind->offset % alignment)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "make the offset into \"%.200s\" a multiple of %u",
                              resource_name(context, bound), alignment);
    uint64_t rest = bind->offset < whole ? whole - bind->offset : 0;
    bound->offset = bind->offset;
    bound->size = bind->size ? bind->size : rest;
    if (!rest || bound->size > rest || bound->size < needed)
        return fgi_make_error(
            error, FG_ERROR_ARGUMENT,
            "it needs %llu bytes from offset %llu of \"%.200s\", and is given %llu",
            (unsigned long long)FGI_MAX(needed, bind->size), (unsigned long long)bind->offset,
            resource_name(context, bound), (unsigned long long)FGI_MIN(rest, bound->size));
    return FG_OK;
}

fg_result fgi_find_words(fg_context *context, fg_buffer_offset place, fg_usage usage,
                         uint64_t needed, fgi_bound *bound, fg_error *error)
{
    if (look_up(context, &(fg_use){.resource = place.resource, .usage = usage}, bound, error))
        return error->code;
    return place_in_buffer(context, &(fg_bind){.offset = place.offset}, 4, needed, bound, error);
}

static fg_number_kind number_seen(const fg_binding *found)
{
    if (found->use->range.aspects & FG_DEPTH_ASPECT)
        return FG_FLOAT;
    return found->use->range.aspects == FG_STENCIL_ASPECT ? FG_UINT
                                                          : fgi_shader_number(found->shape->format);
}

/* How the resource differs from what the shader declares, or NULL if it does not. */
static const char *mismatch(const fgi_slot *slot, const fg_binding *found)
{
    fg_range range = found->use->range;
    if (slot->written && !(found->use->access & FG_STORAGE_WRITE))
        return "is only read by the pass; declare the write, or mark it readonly in the shader";
    if ((slot->view == FG_BUFFER) != (found->shape->type == FG_BUFFER))
        return "mixes up a buffer and a texture";
    if (slot->view == FG_BUFFER)
        return NULL;
    if (slot->view != range.view ||
        (slot->view == FG_TEXTURE_CUBE && slot->arrayed != (range.layers > 6)))
        return "is declared as another type of texture; declare it with fg_binds, or set the use's "
               "`view`";
    if (slot->multisampled != (found->shape->samples > 1))
        return slot->multisampled ? "is not multisampled" : "is multisampled; resolve it first";
    if (slot->number != number_seen(found))
        return "holds another kind of number: float, signed or unsigned";
    if (slot->format && slot->format != found->shape->format)
        return "has another format than the image's layout qualifier; make the two agree";
    if (slot->shadow && !(range.aspects & FG_DEPTH_ASPECT))
        return "has no depth for a shadow sampler to compare";
    return NULL;
}

static uint32_t sampler_of(const fgi_slot *slot, uint32_t wanted, const fg_binding *found)
{
    if (slot->shadow)
        return wanted | FGI_COMPARE;
    bool filters = slot->number == FG_FLOAT && found->use->range.aspects == FG_COLOR_ASPECT &&
                   !slot->multisampled;
    return (wanted & (FG_NEAREST | FG_REPEAT)) | (filters ? 0 : FG_NEAREST);
}

fg_result fgi_find_slot(fg_context *context, const fgi_slot *slot, const fg_bind *bind,
                        fgi_bound *bound, fg_error *error)
{
    if (!bind->resource.id)
        return unbound(slot, error);
    if (bind->sampler >= FGI_COMPARE)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "bindings[%u].sampler must be fg_sampler bits", slot->binding);
    fg_use use = use_of(slot, bind);
    if (look_up(context, &use, bound, error))
        return error->code;
    const char *why = mismatch(slot, &bound->found);
    if (why)
        return fgi_make_error(
            error, FG_ERROR_USAGE, "\"%.200s\" (%s), bound to \"%.200s\" (binding %u), %s",
            resource_name(context, bound),
            bound->found.shape->format ? fg_describe_format(bound->found.shape->format)->name
                                       : "a buffer",
            slot->name, slot->binding, why);
    if (slot->view == FG_BUFFER)
        return place_in_buffer(context, bind, 256, slot->size, bound, error);
    bound->sampler = sampler_of(slot, bind->sampler, &bound->found);
    return FG_OK;
}
