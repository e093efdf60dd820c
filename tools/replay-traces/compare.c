/*
 * Compares our events with the engine's. We may merge more, so physical events are first folded
 * into the lifecycle: "execute:p1 in t0 clearDepth" says where p1 drew, and what was cleared for
 * it.
 */
#include "replay.h"

#include <string.h>

typedef struct lifecycle {
    json_t *events;
    json_t *updates; /* how often each pass was updated, where their order is free */
    size_t physical_passes;
    const char *target; /* of the physical pass that is open */
    bool color_cleared, depth_cleared;
} lifecycle;

/* The subject of an event, if it has that word. */
static const char *subject_of(const char *event, const char *word)
{
    size_t length = strlen(word);
    return strncmp(event, word, length) == 0 && event[length] == ':' ? event + length + 1 : NULL;
}

/* `before` and `after` are the only callbacks that may be in a physical pass or out of it. */
static void add_placed(lifecycle *life, const char *event)
{
    json_array_append_new(life->events,
                          json_sprintf("%s%s%s%s%s", event, life->target ? " in " : "",
                                       life->target ? life->target : "",
                                       life->color_cleared ? " clearColor" : "",
                                       life->depth_cleared ? " clearDepth" : ""));
    life->color_cleared = life->depth_cleared = false;
}

static bool fold_physical(lifecycle *life, const char *event)
{
    if (subject_of(event, "begin")) {
        if (life->target)
            add_placed(life, event);
        life->target = subject_of(event, "begin");
        life->physical_passes++;
    } else if (subject_of(event, "end")) {
        if (!life->target || life->color_cleared || life->depth_cleared)
            add_placed(life, "a stray end");
        life->target = NULL;
    } else if (subject_of(event, "clearColor")) {
        life->color_cleared = true;
    } else if (subject_of(event, "clearDepth")) {
        life->depth_cleared = true;
    } else {
        return subject_of(event, "computeBegin") || subject_of(event, "computeEnd");
    }
    return true;
}

static void fold_callback(lifecycle *life, const char *event, bool updates_are_a_set)
{
    if (updates_are_a_set && subject_of(event, "update")) {
        json_int_t count = json_integer_value(json_object_get(life->updates, event));
        json_object_set_new(life->updates, event, json_integer(count + 1));
        json_array_append_new(life->events, json_string("an update"));
    } else if (subject_of(event, "before") || subject_of(event, "after")) {
        json_array_append_new(life->events, json_string(event));
    } else {
        add_placed(life, event);
    }
}

/* `stale` is the definition of a pass whose physical events the engine got wrong, or NULL. */
static lifecycle fold(const json_t *events, bool updates_are_a_set, const json_t *stale)
{
    lifecycle life = {.events = json_array(), .updates = json_object()};
    for (size_t i = 0; i < json_array_size(events); i++) {
        const char *event = json_string_value(json_array_get(events, i));
        event = event ? event : "an event that is no string";
        if (fold_physical(stale ? &(lifecycle){0} : &life, event))
            continue;
        if (stale && subject_of(event, "execute")) {
            life.target = text(stale, "target");
            life.color_cleared = flag(stale, "clearColor");
            life.depth_cleared = flag(stale, "clearDepth");
            life.physical_passes++;
        }
        fold_callback(&life, event, updates_are_a_set);
        if (stale)
            life.target = NULL;
    }
    if (life.target)
        add_placed(&life, "a missing end");
    return life;
}

static const char *event_at(const lifecycle *life, size_t index)
{
    const char *event = json_string_value(json_array_get(life->events, index));
    return event ? event : "nothing";
}

static bool compare(replay *run, const lifecycle *ours, const lifecycle *engine)
{
    if (!json_equal(ours->events, engine->events)) {
        size_t i = 0;
        while (json_equal(json_array_get(ours->events, i), json_array_get(engine->events, i)))
            i++;
        return fault(run, json_sprintf("lifecycle event %zu is \"%s\", and the trace has \"%s\"", i,
                                       event_at(ours, i), event_at(engine, i)));
    }
    if (!json_equal(ours->updates, engine->updates))
        return fault(run, json_string("other passes were updated than in the trace"));
    if (ours->physical_passes > engine->physical_passes)
        return fault(run, json_sprintf("%zu physical render passes, and the trace has %zu",
                                       ours->physical_passes, engine->physical_passes));
    run->sums->steps++;
    run->sums->events += json_array_size(ours->events);
    run->sums->our_passes += ours->physical_passes;
    run->sums->engine_passes += engine->physical_passes;
    return true;
}

bool compare_events(replay *run, json_t *step)
{
    const json_t *events = json_object_get(step, "events");
    if (!json_is_array(events))
        return fault(run, json_string("it has no list of events"));
    const actor *stale = flag(step, "staleMerge") ? find_actor(run, text(step, "pass")) : NULL;
    lifecycle ours = fold(run->events, run->has_cameras, NULL);
    lifecycle engine = fold(events, run->has_cameras, stale ? stale->definition : NULL);
    bool equal = compare(run, &ours, &engine);
    json_decref(ours.events);
    json_decref(ours.updates);
    json_decref(engine.events);
    json_decref(engine.updates);
    return equal && !run->fault;
}
