/* The "passes" of a graph file, with their uses and links. */
#include "inspect/file/reader.h"

#include "base/format.h"
#include "inspect/words.h"

#include <errno.h>
#include <stdlib.h>

static const char *const pass_keys[] = {
    "name",     "type",  "reads",      "writes",  "depends_on", "releases",
    "keep",     "queue", "frame_pass", "factory", "idle",       "on_before",
    "on_after", "group", "viewport",   "tag",     "no_targets", NULL};

#define USE_KEYS                                                                                   \
    "resource", "as", "mip", "mips", "layer", "layers", "aspects", "stages", "view", "slot"

static const char *const read_keys[] = {USE_KEYS, "after_writes", NULL};
static const char *const write_keys[] = {USE_KEYS, "load", NULL};

/* A first mip or layer with no count means that one alone. */
static uint32_t read_span(fgi_reader *reader, const json_t *object, const char *first,
                          const char *count, uint32_t most)
{
    if (json_object_get(object, count))
        return fgi_read_count(reader, object, count, 0, most);
    return json_object_get(object, first) != NULL;
}

static uint8_t read_slot(fgi_reader *reader, const json_t *object, fg_usage usage)
{
    const json_t *slot = json_object_get(object, "slot");
    if (!slot)
        return usage == FG_RESOLVE ? 0 : FG_NO_SLOT;
    if (!fgi_is_target(usage))
        fgi_reject(reader, "slot is only for a color, depth or resolve use");
    if (json_is_string(slot) && !strcmp(json_string_value(slot), "depth"))
        return FG_DEPTH_SLOT;
    return (uint8_t)fgi_to_whole(reader, slot, "slot, unless it is \"depth\",", 0,
                                 FG_MAX_COLORS - 1);
}

static void read_use(fgi_reader *reader, json_t *object, fg_file_use *entry)
{
    fg_use *use = &entry->use;
    fgi_check_keys(reader, object, entry->writes ? write_keys : read_keys, 2);
    if (reader->error.code)
        return;
    entry->resource =
        fgi_to_index(reader, json_object_get(object, "resource"), "resource", reader->resources);
    use->usage = (fg_usage)fgi_read_word(reader, object, "as", fgi_usage_words);
    use->load = (fg_load)fgi_read_word(reader, object, "load", fgi_load_words);
    use->mip = fgi_read_count(reader, object, "mip", 0, 15);
    use->mips = read_span(reader, object, "mip", "mips", 16);
    use->layer = fgi_read_count(reader, object, "layer", 0, FG_MAX_LAYERS - 1);
    use->layers = read_span(reader, object, "layer", "layers", FG_MAX_LAYERS);
    use->aspects = fgi_read_bits(reader, object, "aspects", fgi_aspect_words);
    use->stages = fgi_read_bits(reader, object, "stages", fgi_shader_words);
    use->view = (fg_resource_type)fgi_read_word(reader, object, "view", fgi_view_words);
    entry->slot = read_slot(reader, object, use->usage);
    if (reader->error.code)
        return;
    if (fgi_is_target(use->usage) && !use->mips &&
        reader->file->resources[entry->resource].desc.resource.mips > 1)
        use->mips = 1;
    entry->whole = !(use->load | use->mip | use->mips | use->layer | use->layers | use->aspects |
                     use->stages | use->view);
}

static void read_listed_use(fgi_reader *reader, const json_t *list, size_t index, bool writes)
{
    fg_file_use *entry = &reader->file->uses[reader->file->use_count++];
    reader->list = writes ? "writes" : "reads";
    reader->list_index = index;
    entry->writes = writes;
    read_use(reader, json_array_get(list, index), entry);
}

/* The order of a pass's uses breaks ties in the compiler, so a capture keeps it. */
static void read_uses(fgi_reader *reader, const json_t *object)
{
    const json_t *reads = fgi_read_list(reader, object, "reads", FG_MAX_USES);
    const json_t *writes = fgi_read_list(reader, object, "writes", FG_MAX_USES);
    uint32_t write_count = (uint32_t)json_array_size(writes);
    uint32_t written = 0;
    for (size_t i = 0; i < json_array_size(reads); i++) {
        reader->list = "reads";
        reader->list_index = i;
        uint32_t ahead =
            fgi_read_count(reader, json_array_get(reads, i), "after_writes", 0, write_count);
        while (written < ahead)
            read_listed_use(reader, writes, written++, true);
        read_listed_use(reader, reads, i, false);
    }
    while (written < write_count)
        read_listed_use(reader, writes, written++, true);
    reader->list = NULL;
}

/* The parts of a render descriptor that a use fills, as bits. */
static uint32_t places_of(const fg_file_use *use)
{
    if (use->use.usage == FG_RESOLVE)
        return 1U << (FG_SLOT_COUNT + use->slot);
    if (use->slot != FG_DEPTH_SLOT)
        return 1U << use->slot;
    uint32_t aspects = use->use.aspects ? use->use.aspects : FGI_DEPTH_STENCIL;
    return aspects >> 1 << FG_DEPTH_SLOT;
}

/* Refuses what a render descriptor cannot say, and would so drop in silence. */
static void check_slot(fgi_reader *reader, const fg_file_use *use, const fg_file_use *depth,
                       uint32_t taken)
{
    const char *name = reader->file->resources[use->resource].name;
    const fg_use *desc = &use->use;
    bool resolve = desc->usage == FG_RESOLVE;
    if (!resolve && (desc->usage == FG_DEPTH) != (use->slot == FG_DEPTH_SLOT))
        fgi_reject(reader, "\"%.200s\" is in the wrong kind of slot for its use", name);
    else if (places_of(use) & taken)
        fgi_reject(reader, "\"%.200s\" is in a slot that is taken", name);
    else if (!use->writes && desc->usage != FG_DEPTH)
        fgi_reject(reader, "\"%.200s\" is drawn or resolved to, so it goes under writes", name);
    else if (desc->mips > 1 || desc->stages || desc->view)
        fgi_reject(reader, "\"%.200s\" is in a slot, so it is one mip, with no stages or view",
                   name);
    else if (desc->usage == FG_DEPTH && depth &&
             (depth->resource != use->resource || depth->use.mip != desc->mip ||
              depth->use.layer != desc->layer || depth->use.layers != desc->layers))
        fgi_reject(reader, "\"%.200s\" is a second depth target", name);
}

/* Once one target has a slot they all need one, and those without take theirs in order. */
static void assign_slots(fgi_reader *reader, const fg_file_pass *pass)
{
    fg_file_use *uses = &reader->file->uses[pass->first_use];
    const fg_file_use *depth = NULL;
    uint32_t taken = 0;
    uint8_t colors = 0;
    if (pass->flags & FG_PASS_FACTORY)
        fgi_reject(reader, "a pass with a factory has no slots and no resolves");
    for (fg_file_use *use = uses; use < uses + pass->use_count && !reader->error.code; use++) {
        if (!fgi_is_target(use->use.usage))
            continue;
        if (use->slot == FG_NO_SLOT)
            use->slot = use->use.usage == FG_DEPTH ? FG_DEPTH_SLOT : colors;
        colors = (uint8_t)(colors + (use->use.usage == FG_COLOR));
        check_slot(reader, use, depth, taken);
        taken |= places_of(use);
        if (use->use.usage == FG_DEPTH)
            depth = use;
    }
    uint32_t targets = (taken & 0xff) | (depth ? 1U << FG_DEPTH_SLOT : 0);
    if ((taken & 0xff) != (1U << FGI_MIN(colors, FG_MAX_COLORS)) - 1)
        fgi_reject(reader, "its color slots must count up from 0 with no gap");
    else if (taken >> FG_SLOT_COUNT & ~targets)
        fgi_reject(reader, "it resolves a slot that has no target");
}

static void read_viewport(fgi_reader *reader, const json_t *object, fg_rect *viewport)
{
    const json_t *list = fgi_read_list(reader, object, "viewport", 4);
    if (!list)
        return;
    if (json_array_size(list) != 4) {
        fgi_reject(reader, "viewport must be [x, y, width, height]");
        return;
    }
    int64_t parts[4];
    for (size_t i = 0; i < 4; i++)
        parts[i] = fgi_to_whole(reader, json_array_get(list, i), "a part of viewport",
                                i < 2 ? INT32_MIN : 0, i < 2 ? INT32_MAX : UINT32_MAX);
    *viewport =
        (fg_rect){(int32_t)parts[0], (int32_t)parts[1], (uint32_t)parts[2], (uint32_t)parts[3]};
}

/* A tag too large for a JSON number is decimal digits in quotes. */
static uint64_t read_tag(fgi_reader *reader, const json_t *object)
{
    const char *digits = json_string_value(json_object_get(object, "tag"));
    if (!digits)
        return fgi_read_size(reader, object, "tag", 0, FGI_MAX_EXACT);
    errno = 0;
    uint64_t tag = strtoull(digits, NULL, 10);
    if (errno || !*digits || digits[strspn(digits, "0123456789")])
        fgi_reject(reader, "a tag in quotes must be the decimal digits of a 64-bit number");
    return tag;
}

static void read_rendering(fgi_reader *reader, const json_t *object, fg_file_pass *pass)
{
    bool targets = false;
    bool slots = false;
    for (uint32_t i = pass->first_use; i < pass->first_use + pass->use_count; i++) {
        targets |= fgi_is_target(reader->file->uses[i].use.usage);
        slots |= reader->file->uses[i].slot != FG_NO_SLOT;
    }
    if (slots)
        assign_slots(reader, pass);
    read_viewport(reader, object, &pass->viewport);
    pass->tag = read_tag(reader, object);
    pass->described =
        slots || pass->viewport.width || pass->tag || pass->flags & FG_PASS_NO_TARGETS;
    if (pass->kind != FG_RENDER) {
        if (pass->described || pass->flags & FG_PASS_FACTORY)
            fgi_reject(reader,
                       "only a render pass has slots, a viewport, a tag, a factory or no_targets");
    } else if (!targets && !(pass->flags & FG_PASS_IDLE)) {
        pass->flags |= FG_PASS_NO_TARGETS;
        pass->described = true;
        if (!pass->viewport.width)
            pass->viewport = (fg_rect){0, 0, 1, 1};
    }
}

static void read_pass(fgi_reader *reader, json_t *object, fg_file_pass *pass)
{
    static const char *const queues[] = {"graphics", "async", NULL};
    pass->name = fgi_read_name(reader, object, reader->passes);
    fgi_check_keys(reader, object, pass_keys, 2);
    pass->kind = (fg_pass_kind)fgi_read_word(reader, object, "type", fgi_kind_words);
    pass->group = fgi_read_text(reader, object, "group");
    pass->execute = fgi_do_nothing;
    for (uint32_t bit = 0; fgi_flag_words[bit]; bit++)
        pass->flags |= (uint32_t)fgi_read_flag(reader, object, fgi_flag_words[bit], false) << bit;
    if (fgi_read_word(reader, object, "queue", queues))
        pass->flags |= FG_PASS_ASYNC;
    pass->first_use = reader->file->use_count;
    read_uses(reader, object);
    pass->use_count = reader->file->use_count - pass->first_use;
    if (!reader->error.code)
        read_rendering(reader, object, pass);
}

static void read_links(fgi_reader *reader, const json_t *object, uint32_t pass, fg_link_kind kind)
{
    fg_graph_file *file = reader->file;
    const char *key = kind == FG_LINK_RELEASES ? "releases" : "depends_on";
    const json_t *names = kind == FG_LINK_RELEASES ? reader->resources : reader->passes;
    const json_t *list = fgi_read_list(reader, object, key, FG_MAX_USES);
    for (size_t i = 0; i < json_array_size(list) && !reader->error.code; i++) {
        reader->list = key;
        reader->list_index = i;
        uint32_t other = fgi_to_index(reader, json_array_get(list, i), "it", names);
        file->links[file->link_count++] = (fg_declared_link){pass, other, kind};
    }
    reader->list = NULL;
}

/* Room for every item of two lists that each pass may have. */
static void *room_for(fgi_reader *reader, const json_t *passes, const char *first,
                      const char *second, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(passes); i++) {
        const json_t *pass = json_array_get(passes, i);
        count += json_array_size(json_object_get(pass, first)) +
                 json_array_size(json_object_get(pass, second));
    }
    if (count > FG_MAX_USES)
        fgi_reject(reader, "it has %zu %s and %s, and the limit is %d", count, first, second,
                   FG_MAX_USES);
    return fgi_read_room(reader, count, size);
}

void fgi_read_passes(fgi_reader *reader, const json_t *root)
{
    fg_graph_file *file = reader->file;
    const json_t *list = fgi_read_list(reader, root, "passes", FG_MAX_PASSES);
    file->pass_count = (uint32_t)json_array_size(list);
    file->passes = fgi_read_room(reader, file->pass_count, sizeof *file->passes);
    file->uses = room_for(reader, list, "reads", "writes", sizeof *file->uses);
    file->links = room_for(reader, list, "depends_on", "releases", sizeof *file->links);
    for (uint32_t i = 0; i < file->pass_count && !reader->error.code; i++) {
        fgi_enter(reader, "pass", i);
        read_pass(reader, json_array_get(list, i), &file->passes[i]);
    }
    /* Links come second, as they may name a later pass. */
    for (uint32_t i = 0; i < file->pass_count && !reader->error.code; i++) {
        fg_file_pass *pass = &file->passes[i];
        fgi_enter(reader, "pass", i);
        reader->owner_name = pass->name;
        pass->first_link = file->link_count;
        read_links(reader, json_array_get(list, i), i, FG_LINK_DEPENDS_ON);
        read_links(reader, json_array_get(list, i), i, FG_LINK_RELEASES);
        pass->link_count = file->link_count - pass->first_link;
    }
    fgi_enter(reader, NULL, 0);
}
