/*
 * Reasons. An answer is first written with {p7} and {r7} in place of names: fg_explain puts the
 * names in, and the report turns them into links.
 */
#ifndef FGI_EXPLAINER_H
#define FGI_EXPLAINER_H

#include "inspect/common.h"

/* One use, among the others of its resource. */
typedef struct fgi_touch {
    uint32_t pass, resource;
    uint32_t last_write; /* the nearest write before it, or FG_NONE */
    fg_range range;
    uint8_t usage, load;
} fgi_touch;

/* Uses, sorted by resource and then by time, and found again by pass. */
typedef struct fgi_history {
    fgi_touch *touches;
    uint32_t *by_pass; /* indices of `touches` */
    uint32_t *starts;  /* of each pass in `by_pass`, and one more */
    uint32_t count;
} fgi_history;

typedef FGI_ARRAY(char) fgi_text;

struct fg_explainer {
    fg_graph *graph;
    const fg_allocator *allocator;
    const fg_caps *caps;
    fg_options options;
    fg_declaration frame;
    const fg_plan *plan;
    fgi_history run;      /* of the passes that run, in the order that they do */
    fgi_history declared; /* of all passes, in declared order */
    uint32_t *position;   /* of each pass in plan->order */
    uint32_t *awaited;    /* of each pass: the last to run of those that it depends on */
    uint32_t *dependent;  /* of each pass: one that runs and depends on it */
    uint32_t *wave;       /* of each step: where in plan->order the latest barriers came */
    fgi_text answer, named;
    bool brief;  /* leave out lists that take a search of the whole frame */
    bool failed; /* memory ran out */
};

/* The answer, with marks in place of names. NULL if memory ran out. */
const char *fgi_answer(fg_explainer *self, fg_question question, uint32_t index);

FGI_PRINTF(2, 3) void fgi_say(fg_explainer *self, const char *format, ...);
void fgi_say_bytes(fg_explainer *self, uint64_t bytes);
void fgi_say_bits(fg_explainer *self, const char *const *words, uint32_t bits);

/* A resource, with the mips and layers of `range` where they are not all that it has. */
void fgi_say_part(fg_explainer *self, uint32_t resource, fg_range range);

/* Whether a switch applies to the pass or resource `index`. */
static inline bool fgi_is_off(const fg_explainer *self, uint32_t which, uint32_t index)
{
    const fg_options *options = &self->options;
    bool moved = !options->switches_moved || options->switches_moved & which;
    return options->switches & which && (!moved || index >= options->switches_from);
}

static inline bool fgi_writes(const fgi_touch *touch)
{
    return touch->load != FG_READ_ONLY;
}

/* Whether a use needs the earlier contents. */
static inline bool fgi_consumes(const fgi_touch *touch)
{
    return touch->load != FG_CLEAR && touch->load != FG_DISCARD;
}

static inline const fgi_touch *fgi_touch_of(const fgi_history *history, uint32_t position)
{
    return &history->touches[history->by_pass[position]];
}

bool fgi_overlap(fg_range a, fg_range b);

/* The nearest earlier use by another pass that `touch` overlaps; with `writes`, such a write. */
const fgi_touch *fgi_touch_before(const fgi_history *history, const fgi_touch *touch, bool writes);

/* The nearest later use by another pass that overlaps `touch`, unless it replaces only a part. */
const fgi_touch *fgi_touch_after(const fgi_history *history, const fgi_touch *touch);

/* The last pass to run of those that must precede another, and why it must. */
typedef struct fgi_constraint {
    uint32_t pass;                    /* FG_NONE if nothing must */
    const fgi_touch *earlier, *later; /* NULL for a depends_on */
} fgi_constraint;

fgi_constraint fgi_last_constraint(const fg_explainer *self, uint32_t pass);

/* Completes "it must follow": the pass, and the hazard. */
void fgi_say_constraint(fg_explainer *self, fgi_constraint constraint);

void fgi_why_kept(fg_explainer *self, uint32_t pass);
void fgi_why_placed(fg_explainer *self, uint32_t pass);
void fgi_why_queue(fg_explainer *self, uint32_t pass);
void fgi_why_merged(fg_explainer *self, uint32_t pass);
void fgi_why_pair(fg_explainer *self, uint32_t one, uint32_t other);
void fgi_why_barrier(fg_explainer *self, uint32_t index);
void fgi_why_load(fg_explainer *self, uint32_t index);
void fgi_why_store(fg_explainer *self, uint32_t index);
void fgi_why_fill(fg_explainer *self, uint32_t step);
void fgi_why_memory(fg_explainer *self, uint32_t resource);

#endif
