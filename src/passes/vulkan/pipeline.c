/* Shader modules, layouts and pipelines. */
#include "passes/vulkan/driver.h"

static VkShaderStageFlags stage_flags(uint32_t stages)
{
    return (stages & FG_VERTEX_STAGE ? VK_SHADER_STAGE_VERTEX_BIT : 0U) |
           (stages & FG_FRAGMENT_STAGE ? VK_SHADER_STAGE_FRAGMENT_BIT : 0U) |
           (stages & FG_COMPUTE_STAGE ? VK_SHADER_STAGE_COMPUTE_BIT : 0U);
}

static fg_result check_limits(const VkPhysicalDeviceLimits *limits, const fgi_interface *layout,
                              fg_error *error)
{
    const uint32_t most[FGI_SLOT_KIND_COUNT] = {
        [FGI_TEXTURE] = FGI_MIN(limits->maxPerStageDescriptorSamplers,
                                limits->maxPerStageDescriptorSampledImages),
        [FGI_IMAGE] = limits->maxPerStageDescriptorStorageImages,
        [FGI_UNIFORM_BUFFER] = limits->maxPerStageDescriptorUniformBuffers,
        [FGI_STORAGE_BUFFER] = limits->maxPerStageDescriptorStorageBuffers};
    for (uint32_t i = 0; i < layout->slot_count; i++) {
        const fgi_slot *slot = &layout->slots[i];
        if (slot->unit >= most[slot->kind])
            return fgi_make_error(
                error, FG_ERROR_UNSUPPORTED,
                "this device allows %u bindings of the kind of \"%.200s\"; use fewer",
                most[slot->kind], slot->name);
    }
    uint64_t threads = 1;
    for (uint32_t axis = 0; layout->compute && axis < 3; axis++) {
        threads *= layout->group_size[axis];
        if (layout->group_size[axis] > limits->maxComputeWorkGroupSize[axis] ||
            threads > limits->maxComputeWorkGroupInvocations)
            return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                                  "its workgroup is too large for this device; lower local_size");
    }
    return FG_OK;
}

static fg_result add_stage(fgi_vkp *vk, fgi_vkp_program *program, fg_spirv shader,
                           VkShaderStageFlagBits stage, fg_error *error)
{
    if (!shader.words)
        return FG_OK;
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = shader.size,
                                     .pCode = shader.words};
    VkShaderModule module;
    if (fgi_vkp_check(vk->CreateShaderModule(vk->device, &info, vk->callbacks, &module),
                      "vkCreateShaderModule", error))
        return error->code;
    program->stage_flags |= stage;
    program->stages[program->stage_count++] = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = module,
        .pName = "main"};
    return FG_OK;
}

static fg_result create_layouts(fgi_vkp *vk, fgi_vkp_program *program, fg_error *error)
{
    const fgi_interface *interface = program->interface;
    VkDescriptorSetLayoutBinding bindings[FG_MAX_BINDINGS];
    for (uint32_t i = 0; i < interface->slot_count; i++) {
        const fgi_slot *slot = &interface->slots[i];
        bindings[i] =
            (VkDescriptorSetLayoutBinding){slot->binding, fgi_vkp_descriptor_types[slot->kind], 1,
                                           stage_flags(slot->stages), NULL};
    }
    VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = interface->slot_count,
        .pBindings = bindings};
    VkDescriptorSetLayout set;
    if (fgi_vkp_check(vk->CreateDescriptorSetLayout(vk->device, &set_info, vk->callbacks, &set),
                      "vkCreateDescriptorSetLayout", error))
        return error->code;
    program->set_layout = set;
    VkPushConstantRange constants = {program->stage_flags, 0, interface->constants_size};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1,
                                       .pSetLayouts = &set,
                                       .pushConstantRangeCount = constants.size != 0,
                                       .pPushConstantRanges = &constants};
    VkPipelineLayout layout;
    if (fgi_vkp_check(vk->CreatePipelineLayout(vk->device, &info, vk->callbacks, &layout),
                      "vkCreatePipelineLayout", error))
        return error->code;
    program->layout = layout;
    return FG_OK;
}

fg_result fgi_vkp_create_program(void *self, const fg_program_desc *desc,
                                 const fgi_interface *layout, void **program, fg_error *error)
{
    fgi_vkp *vk = self;
    fgi_vkp_program *made = fg_allocate(vk->allocator, 1, sizeof *made);
    if (!made)
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    made->interface = layout;
    if (check_limits(&vk->limits, layout, error) ||
        add_stage(vk, made, desc->compute, VK_SHADER_STAGE_COMPUTE_BIT, error) ||
        add_stage(vk, made, desc->vertex, VK_SHADER_STAGE_VERTEX_BIT, error) ||
        add_stage(vk, made, desc->fragment, VK_SHADER_STAGE_FRAGMENT_BIT, error) ||
        create_layouts(vk, made, error)) {
        fgi_vkp_destroy_program(vk, made);
        return error->code;
    }
    *program = made;
    return FG_OK;
}

void fgi_vkp_destroy_program(void *self, void *program)
{
    fgi_vkp *vk = self;
    fgi_vkp_program *made = program;
    for (uint32_t i = 0; i < made->stage_count; i++)
        vk->DestroyShaderModule(vk->device, made->stages[i].module, vk->callbacks);
    vk->DestroyPipelineLayout(vk->device, made->layout, vk->callbacks);
    vk->DestroyDescriptorSetLayout(vk->device, made->set_layout, vk->callbacks);
    fg_free(vk->allocator, made);
}

/* ---- Pipelines ---- */

typedef struct vertex_input {
    VkVertexInputBindingDescription buffer;
    VkVertexInputAttributeDescription attributes[FG_MAX_ATTRIBUTES];
} vertex_input;

static VkPipelineVertexInputStateCreateInfo vertex_state(const fgi_interface *interface,
                                                         vertex_input *input)
{
    static const VkFormat formats[][4] = {
        [FG_FLOAT] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT,
                      VK_FORMAT_R32G32B32A32_SFLOAT},
        [FG_UINT] = {VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32_UINT,
                     VK_FORMAT_R32G32B32A32_UINT},
        [FG_SINT] = {VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32_SINT,
                     VK_FORMAT_R32G32B32A32_SINT}};
    input->buffer = (VkVertexInputBindingDescription){
        0, interface->vertex_stride,
        interface->per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX};
    for (uint32_t i = 0; i < interface->attribute_count; i++) {
        const fgi_attribute *from = &interface->attributes[i];
        input->attributes[i] = (VkVertexInputAttributeDescription){
            from->location, 0, formats[from->number][from->components - 1], from->offset};
    }
    return (VkPipelineVertexInputStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = interface->attribute_count != 0,
        .pVertexBindingDescriptions = &input->buffer,
        .vertexAttributeDescriptionCount = interface->attribute_count,
        .pVertexAttributeDescriptions = input->attributes};
}

static VkPipelineRasterizationStateCreateInfo raster_state(const fgi_pipeline_key *key)
{
    static const VkCullModeFlags culls[] = {[FG_CULL_NONE] = VK_CULL_MODE_NONE,
                                            [FG_CULL_BACK] = VK_CULL_MODE_BACK_BIT,
                                            [FG_CULL_FRONT] = VK_CULL_MODE_FRONT_BIT};
    return (VkPipelineRasterizationStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .cullMode = culls[key->cull],
        .frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .depthBiasEnable = key->biased,
        .lineWidth = 1};
}

static VkPipelineDepthStencilStateCreateInfo depth_state(const fgi_pipeline_key *key)
{
    static const VkCompareOp compares[] = {[FG_ALWAYS] = VK_COMPARE_OP_ALWAYS,
                                           [FG_LESS] = VK_COMPARE_OP_LESS,
                                           [FG_LESS_EQUAL] = VK_COMPARE_OP_LESS_OR_EQUAL,
                                           [FG_EQUAL] = VK_COMPARE_OP_EQUAL,
                                           [FG_NOT_EQUAL] = VK_COMPARE_OP_NOT_EQUAL,
                                           [FG_GREATER_EQUAL] = VK_COMPARE_OP_GREATER_OR_EQUAL,
                                           [FG_GREATER] = VK_COMPARE_OP_GREATER,
                                           [FG_NEVER] = VK_COMPARE_OP_NEVER};
    static const VkStencilOp ops[] = {[FG_STENCIL_KEEP] = VK_STENCIL_OP_KEEP,
                                      [FG_STENCIL_REPLACE] = VK_STENCIL_OP_REPLACE,
                                      [FG_STENCIL_INCREMENT] = VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                      [FG_STENCIL_INVERT] = VK_STENCIL_OP_INVERT};
    VkStencilOpState stencil = {.passOp = ops[key->stencil_op],
                                .compareOp = compares[key->stencil_test]};
    return (VkPipelineDepthStencilStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = key->depth_test || key->depth_write,
        .depthWriteEnable = key->depth_write,
        .depthCompareOp = compares[key->depth_test],
        .stencilTestEnable = key->stencil_test || key->stencil_op,
        .front = stencil,
        .back = stencil};
}

static VkPipelineColorBlendStateCreateInfo blend_state(const fgi_interface *interface,
                                                       const fgi_pipeline_key *key,
                                                       VkPipelineColorBlendAttachmentState *targets)
{
    static const struct {
        VkBlendFactor color, alpha, target;
    } factors[] = {[FG_BLEND_ALPHA] = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE,
                                       VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
                   [FG_BLEND_PREMULTIPLIED] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE,
                                               VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
                   [FG_BLEND_ADD] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE},
                   [FG_BLEND_MULTIPLY] = {VK_BLEND_FACTOR_DST_COLOR, VK_BLEND_FACTOR_DST_ALPHA,
                                          VK_BLEND_FACTOR_ZERO}};
    for (uint32_t i = 0; i < key->formats.color_count; i++)
        targets[i] = (VkPipelineColorBlendAttachmentState){
            .blendEnable = key->blended >> i & 1U,
            .srcColorBlendFactor = factors[key->blend].color,
            .dstColorBlendFactor = factors[key->blend].target,
            .srcAlphaBlendFactor = factors[key->blend].alpha,
            .dstAlphaBlendFactor = factors[key->blend].target,
            .colorWriteMask = interface->outputs >> i & 1 ? 0xF : 0};
    return (VkPipelineColorBlendStateCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = key->formats.color_count,
        .pAttachments = targets};
}

static uint32_t list_dynamic_states(const fgi_pipeline_key *key, VkDynamicState *states)
{
    uint32_t count = 0;
    states[count++] = VK_DYNAMIC_STATE_VIEWPORT;
    states[count++] = VK_DYNAMIC_STATE_SCISSOR;
    if (key->biased)
        states[count++] = VK_DYNAMIC_STATE_DEPTH_BIAS;
    if (key->stencil_test || key->stencil_op) {
        states[count++] = VK_DYNAMIC_STATE_STENCIL_REFERENCE;
        states[count++] = VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK;
        states[count++] = VK_DYNAMIC_STATE_STENCIL_WRITE_MASK;
    }
    return count;
}

static VkResult create_graphics(fgi_vkp *vk, const fgi_vkp_program *program,
                                const fgi_pipeline_key *key, VkPipeline *pipeline)
{
    VkFormat formats[FG_MAX_COLORS];
    VkPipelineRenderingCreateInfo rendering =
        fg_vk_pipeline_formats(fg_graph_device(vk->graph), &key->formats, formats);
    vertex_input input;
    VkPipelineVertexInputStateCreateInfo vertices = vertex_state(program->interface, &input);
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1};
    VkPipelineRasterizationStateCreateInfo raster = raster_state(key);
    VkPipelineMultisampleStateCreateInfo samples = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = FGI_MAX(key->formats.samples, 1)};
    VkPipelineDepthStencilStateCreateInfo depth = depth_state(key);
    VkPipelineColorBlendAttachmentState targets[FG_MAX_COLORS];
    VkPipelineColorBlendStateCreateInfo blend = blend_state(program->interface, key, targets);
    VkDynamicState states[6];
    VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = list_dynamic_states(key, states),
        .pDynamicStates = states};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .pNext = &rendering,
                                         .stageCount = program->stage_count,
                                         .pStages = program->stages,
                                         .pVertexInputState = &vertices,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pDepthStencilState = &depth,
                                         .pColorBlendState = &blend,
                                         .pDynamicState = &dynamic,
                                         .layout = program->layout};
    return vk->CreateGraphicsPipelines(vk->device, VK_NULL_HANDLE, 1, &info, vk->callbacks,
                                       pipeline);
}

static VkResult create_compute(fgi_vkp *vk, const fgi_vkp_program *program, VkPipeline *pipeline)
{
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = program->stages[0],
                                        .layout = program->layout};
    return vk->CreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &info, vk->callbacks,
                                      pipeline);
}

fg_result fgi_vkp_create_pipeline(void *self, void *program, const fgi_pipeline_key *key,
                                  uint64_t *pipeline, fg_error *error)
{
    fgi_vkp *vk = self;
    const fgi_vkp_program *from = program;
    for (uint32_t i = 0; i < key->formats.color_count; i++) {
        fg_format format = key->formats.colors[i];
        if (key->blended >> i & 1 &&
            !(vk->features[format] & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT))
            return fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                                  "this device cannot blend %s; use another format",
                                  fg_describe_format(format)->name);
    }
    VkPipeline made = VK_NULL_HANDLE;
    VkResult result = from->interface->compute ? create_compute(vk, from, &made)
                                               : create_graphics(vk, from, key, &made);
    *pipeline = (uint64_t)made;
    return fgi_vkp_check(result, "creating a pipeline", error);
}
