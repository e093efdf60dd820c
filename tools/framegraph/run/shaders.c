/* Writes a stand-in's GLSL. Sizes come from the resources and the constants, so passes that differ
   only in size get the same text. */
#include "stand_in.h"

/* Each part, a workgroup or a fragment, takes its share of the elements of every input and output.
   Where an input has too few to go round, parts read the same ones. */
static const char common[] =
    "layout(push_constant) uniform C {\n"
    "    uint seed, parts, x, y, width, height, layer, coverage;\n"
    "} c;\n"
    "uint h, part, parts, lane;\n"
    "uint scramble(uint v) {\n"
    "    v = (v ^ v >> 16) * 0x7feb352du;\n"
    "    v = (v ^ v >> 15) * 0x846ca68bu;\n"
    "    return v ^ v >> 16;\n"
    "}\n"
    "uvec4 spread(uint v) {\n"
    "    return v * uvec4(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u, 0x27d4eb2fu);\n"
    "}\n"
    "void take(uint v) { h = scramble(h + v); }\n"
    "void take(uvec4 v) { v *= spread(1u); take(v.x + v.y + v.z + v.w); }\n"
    "void take(ivec4 v) { take(uvec4(v)); }\n"
    "void take(vec4 v) { take(floatBitsToUint(v)); }\n"
    "vec4 fractions(uint v) { return vec4(spread(v) >> 8) / 16777216.0; }\n"
    "uint first(uint n) {\n"
    "    return n >= parts * LANES ? part * LANES + lane\n"
    "         : n >= parts ? part + lane * parts : lane == 0u ? part % n : n;\n"
    "}\n"
    "#define EACH(count) for (uint n = uint(count), i = first(n); i < n; i += parts * LANES)\n"
    "ivec3 place(uint i, ivec3 s) {\n"
    "    uvec2 u = uvec2(s);\n"
    "    uint row = i / u.x, z = row / u.y;\n"
    "    return ivec3(i - row * u.x, row - z * u.y, z);\n"
    "}\n"
    "vec3 direction(ivec3 p, ivec3 s) {\n"
    "    vec3 d = vec3((vec2(p) + 0.5) * 2.0 / vec2(s) - 1.0, 1 - p.z % 2 * 2);\n"
    "    return p.z % 6 < 2 ? d.zxy : p.z % 6 < 4 ? d.yzx : d;\n"
    "}\n";

typedef struct shader {
    const stand_in *pass;
    const script *script;
    command command;
    fg_stage stage;
    FILE *out;
} shader;

/* One bound use, as the shader names it. */
typedef struct binding {
    const fg_file_use *entry;
    const fg_use *use;
    const fg_resource_desc *desc;
    uint32_t number;
} binding;

typedef void binding_writer(const shader *self, const binding *b);

static void for_bindings(const shader *self, binding_writer *write)
{
    uint32_t number = 0;
    for (uint32_t i = 0; i < self->pass->use_count; i++) {
        const fg_file_use *use = &self->pass->uses[i];
        if (takes_part(self->pass, self->command, self->stage, use))
            write(self, &(binding){use, &use->use, desc_of(self->script, use), number});
        number += is_bound(use->use.usage);
    }
}

/* ---- Formats ---- */

static const char *type_prefix(fg_format format, uint32_t aspects)
{
    uint8_t number = fg_describe_format(format)->number;
    return aspects == FG_STENCIL_ASPECT || number == FG_UINT ? "u" : number == FG_SINT ? "i" : "";
}

static uint32_t channel_bits(fg_format format)
{
    return 8U * fg_describe_format(format)->bytes / fg_describe_format(format)->channels;
}

/* GLSL can write an image of the other formats, but not read it. */
static bool has_qualifier(fg_format format)
{
    return fg_describe_format(format)->number != FG_SRGB && format != FG_BGRA8_UNORM &&
           format != FG_RGB9E5_FLOAT;
}

static void write_qualifier(FILE *out, fg_format format)
{
    static const char *const suffixes[] = {[FG_UNORM] = "",
                                           [FG_SNORM] = "_snorm",
                                           [FG_FLOAT] = "f",
                                           [FG_UINT] = "ui",
                                           [FG_SINT] = "i"};
    const fg_format_info *info = fg_describe_format(format);
    if (format == FG_RG11B10_FLOAT)
        fputs(", r11f_g11f_b10f", out);
    else if (format == FG_RGB10A2_UNORM || format == FG_RGB10A2_UINT)
        fprintf(out, ", rgb10_a2%s", suffixes[info->number]);
    else if (has_qualifier(format))
        fprintf(out, ", %.*s%u%s", info->channels, "rgba", channel_bits(format),
                suffixes[info->number]);
}

/* A texel of the format, made from the hash `v`. */
static void write_texel(FILE *out, fg_format format)
{
    if (is_integer(format))
        fprintf(out, "%svec4(spread(v)) >> %u", type_prefix(format, 0), 32 - channel_bits(format));
    else
        fputs("fractions(v)", out);
}

/* ---- Bindings ---- */

/* A write that keeps takes the old contents into the hash. Where it cannot, because the format has
   no loads or a vertex may be shaded twice, it leaves some of them in place. */
static bool is_loaded(const shader *self, const binding *b)
{
    return !b->entry->writes || (b->use->load != FG_DISCARD && self->stage != FG_VERTEX_STAGE &&
                                 (!b->desc->format || has_qualifier(b->desc->format)));
}

static void declare_binding(const shader *self, const binding *b)
{
    static const char *const views[] = {[FG_TEXTURE_2D] = "2D",
                                        [FG_TEXTURE_ARRAY] = "2D",
                                        [FG_TEXTURE_CUBE] = "Cube",
                                        [FG_TEXTURE_3D] = "3D"};
    const char *access = !b->entry->writes ? "readonly" : is_loaded(self, b) ? "" : "writeonly";
    fprintf(self->out, "layout(binding = %u", b->number);
    if (b->use->usage == FG_UNIFORM) {
        fprintf(self->out, ") uniform B%u { uvec4 w[%u]; }", b->number,
                (uint32_t)FGI_MIN(b->desc->size, UNIFORM_BYTES) / 16);
    } else if (b->desc->type == FG_BUFFER) {
        fprintf(self->out, ", std430) %s buffer B%u { uint w[]; }", access, b->number);
    } else {
        bool image = b->use->usage == FG_STORAGE;
        bool array = b->use->view == FG_TEXTURE_ARRAY ||
                     (b->use->view == FG_TEXTURE_CUBE && b->use->layers > 6);
        if (image)
            write_qualifier(self->out, b->desc->format);
        fprintf(self->out, ") uniform %s %s%s%s%s%s", image ? access : "",
                type_prefix(b->desc->format, b->use->aspects), image ? "image" : "sampler",
                views[b->use->view], b->desc->samples > 1 ? "MS" : "", array ? "Array" : "");
    }
    fprintf(self->out, " b%u;\n", b->number);
}

/* Opens a loop over this invocation's elements: `i`, and for a texture mip `m` and texel `p`. */
static void open_loop(const shader *self, const binding *b)
{
    if (b->desc->type == FG_BUFFER) {
        fprintf(self->out, "{ EACH(b%u.w.length()) {\n", b->number);
        return;
    }
    char size[48];
    bool image = b->use->usage == FG_STORAGE;
    snprintf(size, sizeof size, "%sSize(b%u%s)", image ? "image" : "texture", b->number,
             image || b->desc->samples > 1 ? "" : ", m");
    if (b->use->mips > 1)
        fprintf(self->out, "for (int m = 0; m < %u; m++) {\n", b->use->mips);
    else
        fputs("{ const int m = 0;\n", self->out);
    if (b->use->view == FG_TEXTURE_3D)
        fprintf(self->out, "ivec3 s = %s;\n", size);
    else
        fprintf(self->out, "ivec3 s = ivec3(%s.xy, %u);\n", size, b->use->layers);
    fprintf(self->out, "EACH(s.x * s.y * s.z * %u) { ivec3 p = place(i / %uu, s);\n",
            b->desc->samples, b->desc->samples);
}

/* The arguments that name the loop's texel. */
static void write_place(const shader *self, const binding *b)
{
    fprintf(self->out, "b%u, ", b->number);
    if (b->use->view == FG_TEXTURE_CUBE)
        fputs(b->use->layers > 6 ? "vec4(direction(p, s), p.z / 6)" : "direction(p, s)", self->out);
    else
        fputs(b->use->view == FG_TEXTURE_2D ? "p.xy" : "p", self->out);
    if (b->desc->samples > 1)
        fprintf(self->out, ", int(i %% %uu)", b->desc->samples);
    else if (b->use->usage == FG_SAMPLED)
        fputs(", m", self->out);
}

/* Layers that the pass also writes are read through that binding, so that nothing races. */
static void skip_overwritten(const shader *self, const binding *b)
{
    for (uint32_t i = 0; i < self->pass->use_count; i++) {
        const fg_file_use *write = &self->pass->uses[i];
        if (!overwrites(write, b->entry))
            continue;
        if (b->use->view == FG_TEXTURE_3D)
            fputs("if (p.z < 0) ", self->out);
        else
            fprintf(self->out, "if (uint(p.z + %d) >= %uu) ",
                    (int)b->use->layer - (int)write->use.layer, write->use.layers);
    }
}

static void load_binding(const shader *self, const binding *b)
{
    if (!is_loaded(self, b))
        return;
    open_loop(self, b);
    if (b->desc->type == FG_BUFFER) {
        fprintf(self->out, "take(b%u.w[i]); } }\n", b->number);
        return;
    }
    skip_overwritten(self, b);
    fprintf(self->out, "take(%s(",
            b->use->usage == FG_STORAGE       ? "imageLoad"
            : b->use->view == FG_TEXTURE_CUBE ? "textureLod"
                                              : "texelFetch");
    write_place(self, b);
    fputs(b->use->aspects == FG_COLOR_ASPECT ? ")); } }\n" : ").xxxx); } }\n", self->out);
}

static void write_header(FILE *out)
{
    fputs("const uvec3 header[] = uvec3[](", out);
    for (uint32_t i = 0; i < HEADER_END / 4; i++)
        fprintf(out, "%suvec3(%u, %u, %u)", i ? ", " : "", header_words[i].base,
                header_words[i].step, header_words[i].count);
    fprintf(out, ");\nif (i < %du) v = header[i].x + header[i].y * (v %% header[i].z);\n",
            HEADER_END / 4);
}

static void store_binding(const shader *self, const binding *b)
{
    if (!b->entry->writes)
        return;
    open_loop(self, b);
    fprintf(self->out, "uint v = scramble(h + i * 32u + %uu);\n", b->number);
    if (self->script->headed[b->entry->resource])
        write_header(self->out);
    if (b->use->load != FG_DISCARD && !is_loaded(self, b))
        fprintf(self->out, "if (i < %du || v >> 31 == 0u) ", HEADER_END / 4);
    if (b->desc->type == FG_BUFFER) {
        fprintf(self->out, "b%u.w[i] = v; } }\n", b->number);
        return;
    }
    fputs("imageStore(", self->out);
    write_place(self, b);
    fputs(", ", self->out);
    write_texel(self->out, b->desc->format);
    fputs("); } }\n", self->out);
}

/* ---- Stages ---- */

static void write_compute(const shader *self)
{
    fputs("layout(local_size_x = LANES) in;\n"
          "shared uint total;\n"
          "void main() {\n"
          "uvec3 groups = gl_NumWorkGroups, group = gl_WorkGroupID;\n"
          "part = group.x + groups.x * (group.y + groups.y * group.z);\n"
          "parts = min(c.parts, groups.x * groups.y * groups.z);\n"
          "lane = gl_LocalInvocationIndex;\n"
          "if (lane == 0u) total = 0u;\n"
          "barrier();\n"
          "h = c.seed + lane;\n"
          "take(uvec4(groups, part));\n"
          "if (part < parts) {\n",
          self->out);
    for_bindings(self, load_binding);
    fputs("}\natomicAdd(total, h);\nbarrier();\nh = total;\nif (part < parts) {\n", self->out);
    for_bindings(self, store_binding);
    fputs("}\n}\n", self->out);
}

/* Whatever the header holds, the three vertices have indices with the remainders 0, 1 and 2. */
static void write_vertex(const shader *self)
{
    bool fed = first_use(self->pass, FG_VERTEX);
    fprintf(self->out,
            "%s"
            "layout(location = 0) flat out uint carried;\n"
            "void main() {\n"
            "int corner = gl_VertexIndex %% 3;\n"
            "gl_Position = vec4(corner == 1 ? 3.0 : -1.0, corner == 2 ? 3.0 : -1.0, 0.0, 1.0);\n"
            "%s"
            "part = lane = 0u;\n"
            "parts = 1u;\n"
            "h = c.seed;\n"
            "take(uint(gl_VertexIndex));\n"
            "%s",
            fed ? "layout(location = 0) in uvec4 vertex;\n" : "",
            self->pass->layers > 1 ? "gl_Layer = int(c.layer);\n" : "",
            fed ? "take(vertex);\n" : "");
    for_bindings(self, load_binding);
    fputs("carried = h;\nif (corner == 0) {\n", self->out);
    for_bindings(self, store_binding);
    fputs("}\n}\n", self->out);
}

/* Declares, or else writes, the colours of the command. A blended one is faint, so that the target
   keeps most of what it held. */
static void write_colors(const shader *self, bool declare)
{
    uint32_t rank = 0;
    for (uint32_t i = 0; i < self->pass->use_count && self->command != DRAW_STORAGE; i++) {
        const fg_file_use *use = &self->pass->uses[i];
        if (use->use.usage != FG_COLOR)
            continue;
        fg_format format = desc_of(self->script, use)->format;
        uint32_t slot = use->slot == FG_NO_SLOT ? rank++ : use->slot;
        if (self->command == DRAW_COVER && use->use.load != FG_DISCARD)
            continue;
        if (declare) {
            fprintf(self->out, "layout(location = %u) out %svec4 color%u;\n", slot,
                    type_prefix(format, 0), slot);
            continue;
        }
        fprintf(self->out, "v = scramble(v + 1u);\ncolor%u = ", slot);
        write_texel(self->out, format);
        bool blended = self->command == DRAW_OVER && !is_integer(format);
        fputs(blended ? " * vec4(0.2, 0.2, 0.2, 0.1) + vec4(0, 0, 0, 0.2);\n" : ";\n", self->out);
    }
}

static void write_fragment(const shader *self)
{
    const stand_in *pass = self->pass;
    write_colors(self, true);
    fprintf(self->out,
            "layout(location = 0) flat in uint carried;\n"
            "void main() {\n"
            "uvec2 pixel = uvec2(gl_FragCoord) - uvec2(c.x, c.y);\n"
            "uint me = ((c.layer * c.height + pixel.y) * c.width + pixel.x) * %uu%s;\n"
            "parts = c.parts;\n"
            "part = me %% parts;\n"
            "lane = 0u;\n"
            "h = carried;\n"
            "take(me);\n"
            "%s{\n",
            pass->samples, pass->samples > 1 ? " + uint(gl_SampleID)" : "",
            self->command == DRAW_STORAGE ? "if (me < parts) " : "");
    for_bindings(self, load_binding);
    for_bindings(self, store_binding);
    fputs("}\nuint v = h;\n", self->out);
    write_colors(self, false);
    if (self->command != DRAW_STORAGE && (pass->kept | pass->discarded) & FG_DEPTH_ASPECT)
        fputs("gl_FragDepth = fractions(h).x;\n", self->out);
    if (self->command == DRAW_OVER && pass->sparse)
        fputs("if (h >> 24 >= c.coverage) discard;\n", self->out);
    fputs("}\n", self->out);
}

void write_shader(const stand_in *pass, command which, fg_stage stage, FILE *out)
{
    shader self = {pass, pass->shared->script, which, stage, out};
    fputs("#version 450\n", out);
    if (stage == FG_VERTEX_STAGE && pass->layers > 1)
        fputs("#extension GL_ARB_shader_viewport_layer_array : require\n", out);
    fprintf(out, "#define LANES %du\n%s", stage == FG_COMPUTE_STAGE ? LANES : 1, common);
    for_bindings(&self, declare_binding);
    if (stage == FG_COMPUTE_STAGE)
        write_compute(&self);
    else if (stage == FG_VERTEX_STAGE)
        write_vertex(&self);
    else
        write_fragment(&self);
}
