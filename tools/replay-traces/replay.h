/* Replaying one case of a PlayCanvas trace. tests/traces/README.md has the format. */
#ifndef REPLAY_H
#define REPLAY_H

#include <framegraph/null.h>

#include <jansson.h>

typedef struct replay replay;

/* A pass or a camera of the case. */
typedef struct actor {
    replay *owner;
    const char *name;
    json_t *definition;
    fg_pass pass;
    fg_camera camera;
} actor;

typedef struct totals {
    size_t steps, events;
    size_t our_passes, engine_passes; /* physical render passes */
} totals;

struct replay {
    fg_graph *graph;
    actor *actors;
    size_t actor_count;
    bool has_cameras;
    json_t *edits;  /* of the step that is running */
    json_t *events; /* ours, in the trace's words */
    totals *sums;
    json_t *fault; /* a string: the first thing that went wrong */
};

/* Keeps the first fault. Takes `message`, and returns false. */
bool fault(replay *run, json_t *message);

/* The pass or camera of that name. If there is none, NULL, and a fault. */
actor *find_actor(replay *run, const char *name);

/* Runs the case's steps, up to the first fault. Returns that as a string that you own, or NULL. */
json_t *replay_case(json_t *traced_case, totals *sums);

/* Holds run->events against those of the step. */
bool compare_events(replay *run, json_t *step);

static inline const char *text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static inline bool flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

#endif
