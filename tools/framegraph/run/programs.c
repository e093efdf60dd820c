/* Compiles each distinct text of a stand-in's shaders once. */
#define _POSIX_C_SOURCE 200809L
#include "stand_in.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdlib.h>

typedef struct cached_program {
    char *text; /* of one shader or two, each with its terminator */
    size_t size;
    fg_program program;
} cached_program;

struct program_cache {
    fg_graph *graph;
    FGI_ARRAY(cached_program) programs;
};

program_cache *create_program_cache(fg_graph *graph)
{
    program_cache *cache = must_allocate(1, sizeof *cache);
    cache->graph = graph;
    glslang_initialize_process();
    return cache;
}

void destroy_program_cache(program_cache *cache)
{
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        fg_destroy_program(cache->programs.items[i].program);
        free(cache->programs.items[i].text);
    }
    glslang_finalize_process();
    free(cache->programs.items);
    free(cache);
}

/* The words are yours to free; NULL on failure. */
static fg_spirv compile(const char *text, glslang_stage_t stage, const char *pass, fg_error *error)
{
    /* From SPIR-V 1.5 on, gl_Layer needs a core feature of Vulkan, and no extension. */
    glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL,
                             .stage = stage,
                             .client = GLSLANG_CLIENT_VULKAN,
                             .client_version = GLSLANG_TARGET_VULKAN_1_2,
                             .target_language = GLSLANG_TARGET_SPV,
                             .target_language_version = GLSLANG_TARGET_SPV_1_5,
                             .code = text,
                             .default_version = 450,
                             .default_profile = GLSLANG_NO_PROFILE,
                             .resource = glslang_default_resource()};
    glslang_shader_t *shader = must_have(glslang_shader_create(&input));
    glslang_program_t *program = must_have(glslang_program_create());
    fg_spirv spirv = {0};
    glslang_program_add_shader(program, shader);
    if (glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input) &&
        glslang_program_link(program, GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT)) {
        glslang_program_SPIRV_generate(program, stage);
        size_t count = glslang_program_SPIRV_get_size(program);
        uint32_t *words = must_allocate(count, sizeof *words);
        glslang_program_SPIRV_get(program, words);
        spirv = (fg_spirv){words, count * sizeof *words};
    } else {
        fgi_make_error(error, FG_ERROR_UNSUPPORTED,
                       "no stand-in can run pass \"%.200s\", as GLSL cannot make its accesses: %s",
                       pass, glslang_shader_get_info_log(shader));
    }
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return spirv;
}

/* If the library refuses the program, the next build says why. */
static fg_result create_program(fg_graph *graph, cached_program *entry, bool computes,
                                const char *pass, fg_error *error)
{
    fg_program_desc desc = {.name = "stand-in", .per_instance = true};
    const char *text = entry->text;
    if (computes)
        desc.compute = compile(text, GLSLANG_STAGE_COMPUTE, pass, error);
    else if ((desc.vertex = compile(text, GLSLANG_STAGE_VERTEX, pass, error)).words)
        desc.fragment = compile(text + strlen(text) + 1, GLSLANG_STAGE_FRAGMENT, pass, error);
    bool compiled = desc.compute.words || desc.fragment.words;
    if (compiled)
        entry->program = fg_create_program(graph, &desc);
    free((void *)desc.compute.words);
    free((void *)desc.vertex.words);
    free((void *)desc.fragment.words);
    return compiled ? FG_OK : error->code;
}

fg_result find_program(program_cache *cache, stand_in *self, command which, fg_error *error)
{
    cached_program entry = {0};
    FILE *out = must_have(open_memstream(&entry.text, &entry.size));
    write_shader(self, which, which == DISPATCH ? FG_COMPUTE_STAGE : FG_VERTEX_STAGE, out);
    fputc(0, out);
    if (which != DISPATCH)
        write_shader(self, which, FG_FRAGMENT_STAGE, out);
    must_have(fclose(out) ? NULL : entry.text);
    for (uint32_t i = 0; i < cache->programs.count; i++) {
        const cached_program *known = &cache->programs.items[i];
        if (known->size == entry.size && !memcmp(known->text, entry.text, entry.size)) {
            self->programs[which] = known->program;
            free(entry.text);
            return FG_OK;
        }
    }
    const char *name = self->shared->script->file.passes[self->index].name;
    fg_result result = create_program(cache->graph, &entry, which == DISPATCH, name, error);
    self->programs[which] = entry.program;
    if (!entry.program.id) {
        free(entry.text);
        return result;
    }
    must_reserve(&cache->programs.items, &cache->programs.capacity, cache->programs.count + 1,
                 sizeof entry);
    cache->programs.items[cache->programs.count++] = entry;
    return FG_OK;
}
