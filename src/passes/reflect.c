/* What a shader binds, takes and gives, as SPIRV-Cross finds it. */
#include "passes/programs.h"

#include <spirv_cross_c.h>

#include <stdio.h>

typedef struct reflection {
    spvc_compiler compiler;
    spvc_resources declared, used;
    fg_stage stage;
    const char *stage_name;
    fgi_interface *layout;
    fg_error *error;
} reflection;

typedef struct variables {
    const spvc_reflected_resource *items;
    size_t count;
} variables;

static const uint8_t image_formats[] = {[SpvImageFormatRgba32f] = FG_RGBA32_FLOAT,
                                        [SpvImageFormatRgba16f] = FG_RGBA16_FLOAT,
                                        [SpvImageFormatR32f] = FG_R32_FLOAT,
                                        [SpvImageFormatRgba8] = FG_RGBA8_UNORM,
                                        [SpvImageFormatRgba8Snorm] = FG_RGBA8_SNORM,
                                        [SpvImageFormatRg32f] = FG_RG32_FLOAT,
                                        [SpvImageFormatRg16f] = FG_RG16_FLOAT,
                                        [SpvImageFormatR11fG11fB10f] = FG_RG11B10_FLOAT,
                                        [SpvImageFormatR16f] = FG_R16_FLOAT,
                                        [SpvImageFormatRgba16] = FG_RGBA16_UNORM,
                                        [SpvImageFormatRgb10A2] = FG_RGB10A2_UNORM,
                                        [SpvImageFormatRg16] = FG_RG16_UNORM,
                                        [SpvImageFormatRg8] = FG_RG8_UNORM,
                                        [SpvImageFormatR16] = FG_R16_UNORM,
                                        [SpvImageFormatR8] = FG_R8_UNORM,
                                        [SpvImageFormatRgba16Snorm] = FG_RGBA16_SNORM,
                                        [SpvImageFormatRg16Snorm] = FG_RG16_SNORM,
                                        [SpvImageFormatRg8Snorm] = FG_RG8_SNORM,
                                        [SpvImageFormatR16Snorm] = FG_R16_SNORM,
                                        [SpvImageFormatR8Snorm] = FG_R8_SNORM,
                                        [SpvImageFormatRgba32i] = FG_RGBA32_SINT,
                                        [SpvImageFormatRgba16i] = FG_RGBA16_SINT,
                                        [SpvImageFormatRgba8i] = FG_RGBA8_SINT,
                                        [SpvImageFormatR32i] = FG_R32_SINT,
                                        [SpvImageFormatRg32i] = FG_RG32_SINT,
                                        [SpvImageFormatRg16i] = FG_RG16_SINT,
                                        [SpvImageFormatRg8i] = FG_RG8_SINT,
                                        [SpvImageFormatR16i] = FG_R16_SINT,
                                        [SpvImageFormatR8i] = FG_R8_SINT,
                                        [SpvImageFormatRgba32ui] = FG_RGBA32_UINT,
                                        [SpvImageFormatRgba16ui] = FG_RGBA16_UINT,
                                        [SpvImageFormatRgba8ui] = FG_RGBA8_UINT,
                                        [SpvImageFormatR32ui] = FG_R32_UINT,
                                        [SpvImageFormatRgb10a2ui] = FG_RGB10A2_UINT,
                                        [SpvImageFormatRg32ui] = FG_RG32_UINT,
                                        [SpvImageFormatRg16ui] = FG_RG16_UINT,
                                        [SpvImageFormatRg8ui] = FG_RG8_UINT,
                                        [SpvImageFormatR16ui] = FG_R16_UINT,
                                        [SpvImageFormatR8ui] = FG_R8_UINT};

static variables list(spvc_resources resources, spvc_resource_type type)
{
    variables found = {0};
    spvc_resources_get_resource_list_for_type(resources, type, &found.items, &found.count);
    return found;
}

static fg_result reject(const reflection *r, const spvc_reflected_resource *variable,
                        const char *why)
{
    return fgi_make_error(r->error, FG_ERROR_ARGUMENT, "\"%.200s\" in the %s shader %s",
                          variable->name, r->stage_name, why);
}

static fg_number_kind number_of(spvc_type type)
{
    spvc_basetype base = spvc_type_get_basetype(type);
    if (base == SPVC_BASETYPE_UINT32)
        return FG_UINT;
    return base == SPVC_BASETYPE_INT32 ? FG_SINT : FG_FLOAT;
}

static uint32_t block_size(const reflection *r, const spvc_reflected_resource *block)
{
    size_t size = 0;
    spvc_type type = spvc_compiler_get_type_handle(r->compiler, block->base_type_id);
    spvc_compiler_get_declared_struct_size(r->compiler, type, &size);
    return (uint32_t)size;
}

static bool block_is_written(const reflection *r, const spvc_reflected_resource *block)
{
    const SpvDecoration *decorations = NULL;
    size_t count = 0;
    spvc_compiler_get_buffer_block_decorations(r->compiler, block->id, &decorations, &count);
    for (size_t i = 0; i < count; i++)
        if (decorations[i] == SpvDecorationNonWritable)
            return false;
    return true;
}

static bool describe_texture(const reflection *r, spvc_variable_id id, spvc_type type,
                             fgi_slot *slot)
{
    SpvDim dimension = spvc_type_get_image_dimension(type);
    slot->arrayed = spvc_type_get_image_arrayed(type);
    slot->multisampled = spvc_type_get_image_multisampled(type);
    slot->number = number_of(
        spvc_compiler_get_type_handle(r->compiler, spvc_type_get_image_sampled_type(type)));
    if (slot->kind == FGI_IMAGE) {
        size_t format = spvc_type_get_image_storage_format(type);
        slot->format = format < sizeof image_formats ? image_formats[format] : FG_NO_FORMAT;
        slot->written = !spvc_compiler_has_decoration(r->compiler, id, SpvDecorationNonWritable);
    } else {
        slot->shadow = spvc_type_get_image_is_depth(type);
    }
    if (dimension == SpvDim2D)
        slot->view = slot->arrayed ? FG_TEXTURE_ARRAY : FG_TEXTURE_2D;
    else
        slot->view = dimension == SpvDim3D ? FG_TEXTURE_3D : FG_TEXTURE_CUBE;
    return dimension == SpvDim2D || dimension == SpvDim3D || dimension == SpvDimCube;
}

/* Keeps the slots in order of binding, with one for a binding that two shaders share. */
static bool merge_slot(fgi_interface *layout, const fgi_slot *slot)
{
    uint32_t at = 0;
    while (at < layout->slot_count && layout->slots[at].binding < slot->binding)
        at++;
    fgi_slot *known = &layout->slots[at];
    if (at == layout->slot_count || known->binding != slot->binding) {
        memmove(known + 1, known, (layout->slot_count++ - at) * sizeof *known);
        *known = *slot;
        return true;
    }
    known->stages |= slot->stages;
    known->written |= slot->written;
    known->size = FGI_MAX(known->size, slot->size);
    return known->kind == slot->kind && known->view == slot->view &&
           known->number == slot->number && known->format == slot->format &&
           known->arrayed == slot->arrayed && known->shadow == slot->shadow &&
           known->multisampled == slot->multisampled;
}

static fg_result add_slot(const reflection *r, const spvc_reflected_resource *variable,
                          fgi_slot_kind kind)
{
    spvc_type type = spvc_compiler_get_type_handle(r->compiler, variable->type_id);
    fgi_slot slot = {
        .binding = spvc_compiler_get_decoration(r->compiler, variable->id, SpvDecorationBinding),
        .stages = r->stage,
        .kind = kind};
    snprintf(slot.name, sizeof slot.name, "%s", variable->name);
    if (slot.binding >= FG_MAX_BINDINGS ||
        spvc_compiler_get_decoration(r->compiler, variable->id, SpvDecorationDescriptorSet))
        return reject(r, variable, "must be in set 0, with a binding below FG_MAX_BINDINGS");
    if (spvc_type_get_num_array_dimensions(type))
        return reject(r, variable, "is an array of resources; give each a binding of its own");
    if (kind == FGI_UNIFORM_BUFFER || kind == FGI_STORAGE_BUFFER) {
        slot.view = FG_BUFFER;
        slot.size = block_size(r, variable);
        slot.written = kind == FGI_STORAGE_BUFFER && block_is_written(r, variable);
    } else if (!describe_texture(r, variable->id, type, &slot)) {
        return reject(r, variable, "must be a 2D, array, cube or 3D texture");
    }
    if (!merge_slot(r->layout, &slot))
        return reject(r, variable, "shares its binding with another type; give it its own");
    return FG_OK;
}

static fg_result find_slots(const reflection *r)
{
    static const spvc_resource_type kinds[FGI_SLOT_KIND_COUNT] = {
        [FGI_TEXTURE] = SPVC_RESOURCE_TYPE_SAMPLED_IMAGE,
        [FGI_IMAGE] = SPVC_RESOURCE_TYPE_STORAGE_IMAGE,
        [FGI_UNIFORM_BUFFER] = SPVC_RESOURCE_TYPE_UNIFORM_BUFFER,
        [FGI_STORAGE_BUFFER] = SPVC_RESOURCE_TYPE_STORAGE_BUFFER};
    static const spvc_resource_type unsupported[] = {
        SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS,
        SPVC_RESOURCE_TYPE_SUBPASS_INPUT, SPVC_RESOURCE_TYPE_ATOMIC_COUNTER,
        SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE};
    for (size_t i = 0; i < sizeof unsupported / sizeof *unsupported; i++) {
        variables found = list(r->used, unsupported[i]);
        if (found.count)
            return reject(r, found.items, "must be a combined sampler, an image or a buffer block");
    }
    for (fgi_slot_kind kind = 0; kind < FGI_SLOT_KIND_COUNT; kind++) {
        variables found = list(r->used, kinds[kind]);
        for (size_t i = 0; i < found.count; i++)
            if (add_slot(r, &found.items[i], kind))
                return r->error->code;
    }
    uint32_t units[FGI_SLOT_KIND_COUNT] = {0};
    for (uint32_t i = 0; i < r->layout->slot_count; i++)
        r->layout->slots[i].unit = units[r->layout->slots[i].kind]++;
    return FG_OK;
}

static fg_result find_constants(const reflection *r)
{
    variables blocks = list(r->used, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    uint32_t size = blocks.count ? (uint32_t)fgi_align(block_size(r, blocks.items), 4) : 0;
    if (size > FG_MAX_CONSTANTS)
        return reject(r, blocks.items, "is larger than FG_MAX_CONSTANTS; use a uniform buffer");
    r->layout->constants_size = FGI_MAX(r->layout->constants_size, size);
    return FG_OK;
}

/* Inputs that are declared and never read count too: they stand for their place in the vertex. */
static fg_result find_attributes(const reflection *r)
{
    spvc_type types[FG_MAX_ATTRIBUTES] = {0};
    variables inputs = list(r->declared, SPVC_RESOURCE_TYPE_STAGE_INPUT);
    for (size_t i = 0; i < inputs.count; i++) {
        const spvc_reflected_resource *input = &inputs.items[i];
        spvc_type type = spvc_compiler_get_type_handle(r->compiler, input->type_id);
        uint32_t at = spvc_compiler_get_decoration(r->compiler, input->id, SpvDecorationLocation);
        if (at >= FG_MAX_ATTRIBUTES || types[at])
            return reject(r, input, "needs a location of its own, below FG_MAX_ATTRIBUTES");
        if (spvc_type_get_bit_width(type) != 32 || spvc_type_get_columns(type) != 1 ||
            spvc_type_get_num_array_dimensions(type))
            return reject(r, input, "must be a 32-bit scalar or vector");
        types[at] = type;
    }
    fgi_interface *layout = r->layout;
    for (uint32_t at = 0; at < FG_MAX_ATTRIBUTES; at++) {
        if (!types[at])
            continue;
        uint32_t components = spvc_type_get_vector_size(types[at]);
        layout->attributes[layout->attribute_count++] =
            (fgi_attribute){at, layout->vertex_size, components, number_of(types[at])};
        layout->vertex_size += 4 * components;
    }
    return FG_OK;
}

/* 0 for a block whose members have the locations. */
static uint64_t location_bit(const reflection *r, const spvc_reflected_resource *variable)
{
    if (!spvc_compiler_has_decoration(r->compiler, variable->id, SpvDecorationLocation))
        return 0;
    return UINT64_C(1) << spvc_compiler_get_decoration(r->compiler, variable->id,
                                                       SpvDecorationLocation) %
                              64;
}

static void find_varyings(const reflection *r)
{
    variables outputs = list(r->declared, SPVC_RESOURCE_TYPE_STAGE_OUTPUT);
    for (size_t i = 0; i < outputs.count; i++)
        r->layout->varyings |= location_bit(r, &outputs.items[i]);
}

static fg_result match_varyings(const reflection *r)
{
    variables inputs = list(r->used, SPVC_RESOURCE_TYPE_STAGE_INPUT);
    for (size_t i = 0; i < inputs.count; i++)
        if (location_bit(r, &inputs.items[i]) & ~r->layout->varyings)
            return reject(r, &inputs.items[i],
                          "has no output of the vertex shader at its location; with none of your "
                          "own, there is only `uv`, at 0");
    return FG_OK;
}

static fg_result find_outputs(const reflection *r)
{
    variables outputs = list(r->used, SPVC_RESOURCE_TYPE_STAGE_OUTPUT);
    for (size_t i = 0; i < outputs.count; i++) {
        const spvc_reflected_resource *output = &outputs.items[i];
        spvc_type type = spvc_compiler_get_type_handle(r->compiler, output->type_id);
        uint32_t at = spvc_compiler_get_decoration(r->compiler, output->id, SpvDecorationLocation);
        uint32_t count =
            spvc_type_get_num_array_dimensions(type) ? spvc_type_get_array_dimension(type, 0) : 1;
        if ((uint64_t)at + count > FG_MAX_COLORS)
            return reject(r, output, "needs a location below FG_MAX_COLORS");
        for (uint32_t target = at; target < at + count; target++) {
            r->layout->outputs |= 1U << target;
            r->layout->output_numbers[target] = number_of(type);
        }
    }
    return FG_OK;
}

static void find_group_size(const reflection *r)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t size = spvc_compiler_get_execution_mode_argument_by_index(
            r->compiler, SpvExecutionModeLocalSize, axis);
        r->layout->group_size[axis] = FGI_MAX(size, 1);
    }
}

/* SPIRV-Cross throws through its C API if asked for an entry point that is not there. */
static bool choose_main(spvc_compiler compiler, SpvExecutionModel model)
{
    const spvc_entry_point *entries = NULL;
    size_t count = 0;
    spvc_compiler_get_entry_points(compiler, &entries, &count);
    for (size_t i = 0; i < count; i++)
        if (entries[i].execution_model == model && strcmp(entries[i].name, "main") == 0)
            return spvc_compiler_set_entry_point(compiler, "main", model) == SPVC_SUCCESS;
    return false;
}

static fg_result reflect(spvc_context context, fg_spirv shader, SpvExecutionModel model,
                         reflection *r)
{
    spvc_parsed_ir parsed;
    spvc_set used;
    if (spvc_context_parse_spirv(context, shader.words, shader.size / 4, &parsed) ||
        spvc_context_create_compiler(context, SPVC_BACKEND_NONE, parsed,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &r->compiler))
        return fgi_make_error(r->error, FG_ERROR_ARGUMENT,
                              "the %s shader is not SPIR-V, or its size is not in bytes: %s",
                              r->stage_name, spvc_context_get_last_error_string(context));
    if (!choose_main(r->compiler, model))
        return fgi_make_error(r->error, FG_ERROR_ARGUMENT,
                              "the %s shader has no entry point 'main' for that stage",
                              r->stage_name);
    if (spvc_compiler_create_shader_resources(r->compiler, &r->declared) ||
        spvc_compiler_get_active_interface_variables(r->compiler, &used) ||
        spvc_compiler_create_shader_resources_for_active_variables(r->compiler, &r->used, used))
        return fgi_make_error(r->error, FG_ERROR_ARGUMENT, "the %s shader cannot be reflected: %s",
                              r->stage_name, spvc_context_get_last_error_string(context));
    if (find_slots(r) || find_constants(r))
        return r->error->code;
    if (r->stage == FG_VERTEX_STAGE) {
        find_varyings(r);
        return find_attributes(r);
    }
    if (r->stage == FG_FRAGMENT_STAGE)
        return match_varyings(r) ? r->error->code : find_outputs(r);
    find_group_size(r);
    return FG_OK;
}

fg_result fgi_reflect(fg_spirv shader, fg_stage stage, fgi_interface *layout, fg_error *error)
{
    static const struct {
        const char *name;
        SpvExecutionModel model;
    } stages[] = {[FG_VERTEX_STAGE] = {"vertex", SpvExecutionModelVertex},
                  [FG_FRAGMENT_STAGE] = {"fragment", SpvExecutionModelFragment},
                  [FG_COMPUTE_STAGE] = {"compute", SpvExecutionModelGLCompute}};
    reflection r = {
        .stage = stage, .stage_name = stages[stage].name, .layout = layout, .error = error};
    if (shader.size % 4)
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "the size of the %s shader must be in bytes, a multiple of 4",
                              r.stage_name);
    spvc_context context;
    if (spvc_context_create(&context))
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    fg_result result = reflect(context, shader, stages[stage].model, &r);
    spvc_context_destroy(context);
    return result;
}
