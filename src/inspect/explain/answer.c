/* Putting an answer into words. */
#include "inspect/explain/explainer.h"

#include <stdarg.h>
#include <stdlib.h>

static void append(fg_explainer *self, fgi_text *text, const char *part, size_t length)
{
    if (length > UINT32_MAX / 4 ||
        !FGI_RESERVE(self->allocator, *text, text->count + (uint32_t)length + 1)) {
        self->failed = true;
        return;
    }
    memcpy(text->items + text->count, part, length);
    text->count += (uint32_t)length;
    text->items[text->count] = 0;
}

void fgi_say(fg_explainer *self, const char *format, ...)
{
    char words[512]; /* no name goes in here, so no sentence is longer */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    append(self, &self->answer, words, strlen(words));
}

void fgi_say_bytes(fg_explainer *self, uint64_t bytes)
{
    if (bytes >= 1 << 20)
        fgi_say(self, "%.1f MiB", (double)bytes / (1 << 20));
    else if (bytes >= 1 << 10)
        fgi_say(self, "%.0f KiB", (double)bytes / (1 << 10));
    else
        fgi_say(self, "%u bytes", (unsigned)bytes);
}

void fgi_say_bits(fg_explainer *self, const char *const *words, uint32_t bits)
{
    const char *separator = "";
    for (uint32_t bit = 0; words[bit]; bit++) {
        if (bits >> bit & 1) {
            fgi_say(self, "%s%s", separator, words[bit]);
            separator = ", ";
        }
    }
}

static void say_span(fg_explainer *self, const char *noun, uint32_t first, uint32_t count,
                     uint32_t all)
{
    if (count == 1 && all > 1)
        fgi_say(self, "%s %u of ", noun, first);
    else if (count < all)
        fgi_say(self, "%ss %u to %u of ", noun, first, first + count - 1);
}

void fgi_say_part(fg_explainer *self, uint32_t resource, fg_range range)
{
    const fg_shape *shape = &self->frame.resources[resource].shape;
    if (range.aspects && range.aspects != fgi_aspects_of(shape))
        fgi_say(self, "the %s of ", range.aspects == FG_STENCIL_ASPECT ? "stencil" : "depth");
    say_span(self, "mip", range.mip, range.mips, shape->mips);
    say_span(self, "layer", range.layer, range.layers, shape->layers);
    fgi_say(self, "{r%u}", resource);
}

static void start_answer(fg_explainer *self)
{
    self->answer.count = self->named.count = 0;
    self->failed = false;
    append(self, &self->answer, "", 0);
}

const char *fgi_answer(fg_explainer *self, fg_question question, uint32_t index)
{
    const fg_plan *plan = self->plan;
    const struct {
        void (*answer)(fg_explainer *self, uint32_t index);
        uint32_t count;
    } questions[FG_QUESTION_COUNT] = {
        [FG_WHY_KEPT] = {fgi_why_kept, self->frame.pass_count},
        [FG_WHY_PLACED] = {fgi_why_placed, self->frame.pass_count},
        [FG_WHY_QUEUE] = {fgi_why_queue, self->frame.pass_count},
        [FG_WHY_MERGED] = {fgi_why_merged, self->frame.pass_count},
        [FG_WHY_BARRIER] = {fgi_why_barrier, plan->barrier_count},
        [FG_WHY_LOAD] = {fgi_why_load, plan->attachment_count},
        [FG_WHY_STORE] = {fgi_why_store, plan->attachment_count},
        [FG_WHY_FILL] = {fgi_why_fill, plan->step_count},
        [FG_WHY_MEMORY] = {fgi_why_memory, self->frame.resource_count}};
    start_answer(self);
    if ((uint32_t)question < FG_QUESTION_COUNT && index < questions[question].count)
        questions[question].answer(self, index);
    if (self->failed)
        return NULL;
    char *text = self->answer.items;
    if (*text >= 'a' && *text <= 'z') /* it began with a part, as in "mip 1 of" */
        *text = (char)(*text - 'a' + 'A');
    return text;
}

static const char *put_names_in(fg_explainer *self)
{
    char *rest = self->answer.items;
    while (!self->failed) {
        size_t length = strcspn(rest, "{");
        append(self, &self->named, rest, length);
        if (!rest[length])
            break;
        bool pass = rest[length + 1] == 'p';
        uint32_t index = (uint32_t)strtoul(rest + length + 2, &rest, 10);
        const char *name =
            pass ? fg_pass_at(self->graph, index).name : fg_resource_at(self->graph, index).name;
        append(self, &self->named, "\"", 1);
        append(self, &self->named, name ? name : "", name ? strlen(name) : 0);
        append(self, &self->named, "\"", 1);
        rest++;
    }
    return self->failed ? "Host memory ran out." : self->named.items;
}

/* The arrays behind an explainer move or go with their frame. */
static bool is_current(const fg_explainer *self)
{
    if (!self)
        return false;
    fg_declaration now = fg_get_declaration(self->graph);
    return fg_get_plan(self->graph) == self->plan && !memcmp(&now, &self->frame, sizeof now);
}

const char *fg_explain(fg_explainer *explainer, fg_question question, uint32_t index)
{
    if (!is_current(explainer))
        return "";
    fgi_answer(explainer, question, index);
    return put_names_in(explainer);
}

const char *fg_explain_merge(fg_explainer *explainer, uint32_t pass, uint32_t other)
{
    if (!is_current(explainer) || FGI_MAX(pass, other) >= explainer->frame.pass_count ||
        pass == other)
        return "";
    start_answer(explainer);
    fgi_why_pair(explainer, pass, other);
    return put_names_in(explainer);
}
