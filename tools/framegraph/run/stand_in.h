/* Passes that read all their inputs and write a hash of them to all their outputs. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include "script.h"

#include <framegraph/program.h>

#include <stdio.h>

enum {
    LANES = 128,          /* of a workgroup */
    UNIFORM_BYTES = 16384 /* that a shader reads: what every device can bind */
};

/* The commands that a stand-in makes, each with a program of its own. */
typedef enum command {
    DISPATCH,
    DRAW_STORAGE, /* writes the storage, in one draw, as two would race */
    DRAW_COVER,   /* replaces every texel of the targets that are discarded */
    DRAW_OVER,    /* tests and blends, so that what the targets held still shows */
    COMMAND_COUNT
} command;

/* The push constants of every shader. */
typedef struct constants {
    uint32_t seed;  /* of the pass, the frame and the draw */
    uint32_t parts; /* how many workgroups or fragments share out the elements */
    uint32_t x, y, width, height, layer;
    uint32_t coverage; /* of 256 fragments, how many a sparse draw keeps */
} constants;

/* What the stand-ins of a script share. */
typedef struct ensemble {
    const script *script;
    fg_resource *handles; /* by resource of the script, in this frame */
    uint32_t frame;       /* the same number gives the same result */
    bool thorough;        /* spend time so that a header depends on every element of the inputs */
} ensemble;

typedef struct stand_in {
    const ensemble *shared;
    uint32_t index;          /* of its pass */
    const fg_file_use *uses; /* those that it performs; a use's binding is its rank among bound */
    uint32_t use_count;
    uint32_t width, height, layers, samples; /* of a render pass */
    uint32_t kept, discarded, written;       /* aspects of its targets */
    bool sparse; /* DRAW_OVER leaves some texels alone, as some target cannot be blended */
    uint32_t parts[COMMAND_COUNT]; /* 0 for a command that it does not make */
    fg_program programs[COMMAND_COUNT];
} stand_in;

/* The programs of one graph, by their source. */
typedef struct program_cache program_cache;

program_cache *create_program_cache(fg_graph *graph);
void destroy_program_cache(program_cache *cache);

void write_shader(const stand_in *pass, command which, fg_stage stage, FILE *out);

/* Gives the stand-in its program for one command. */
fg_result find_program(program_cache *cache, stand_in *self, command which, fg_error *error);

fg_result prepare_stand_in(stand_in *self, const ensemble *shared, uint32_t pass,
                           program_cache *cache, fg_error *error);

/* The `execute` of every pass, with its stand-in. */
void perform(fg_context *context, void *user);
void perform_copies(fg_context *context, const stand_in *self, uint32_t seed);

/* Word i of a header is base + step * (hash % count). */
extern const struct header_word {
    uint32_t base, step, count;
} header_words[HEADER_END / 4];

static inline uint32_t scramble(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

static inline bool is_integer(fg_format format)
{
    return fg_describe_format(format)->number >= FG_UINT;
}

/* The first use of that usage which the stand-in performs, or NULL. */
static inline const fg_file_use *first_use(const stand_in *self, fg_usage usage)
{
    for (uint32_t i = 0; i < self->use_count; i++)
        if (self->uses[i].use.usage == usage)
            return &self->uses[i];
    return NULL;
}

/* Whether the command's shader of `stage` binds the use. */
bool takes_part(const stand_in *self, command which, fg_stage stage, const fg_file_use *use);

#endif
