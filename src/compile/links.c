/* Dependencies, as a list for each pass; and the rules of releases. */
#include "compile/compiler.h"

static void list_dependencies(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    uint32_t *starts = FGI_FILLED(c, uint32_t, declaration->pass_count + 2, 0);
    uint32_t *items = FGI_TAKE(c, uint32_t, declaration->link_count);
    const fg_declared_link *end = declaration->links + declaration->link_count;
    for (const fg_declared_link *link = declaration->links; link < end; link++)
        starts[link->pass + 2] += link->kind == FG_LINK_DEPENDS_ON;
    for (uint32_t pass = 0; pass < declaration->pass_count; pass++)
        starts[pass + 2] += starts[pass + 1];
    for (const fg_declared_link *link = declaration->links; link < end; link++)
        if (link->kind == FG_LINK_DEPENDS_ON)
            items[starts[link->pass + 1]++] = link->other;
    c->dependencies = (fgi_lists){starts, items};
}

static void check_release(fgi_compiler *c, uint32_t pass, uint32_t resource)
{
    const fg_planned_pass *planned = &c->passes[pass];
    uint32_t last_use = c->resources[resource].last_use;
    c->releases[pass] = true;
    if (c->resources[resource].origin != FG_TRANSIENT)
        fgi_reject_frame(
            c, FG_ERROR_RELEASE,
            "pass \"%.200s\" releases \"%.200s\", which is not a transient; drop the release",
            FGI_PASS(c, pass), FGI_RESOURCE(c, resource));
    if (last_use - planned->first_use < planned->use_count)
        return;
    bool used = false;
    for (uint32_t i = 0; i < planned->use_count; i++)
        used |= c->uses[planned->first_use + i].resource == resource;
    if (!used)
        fgi_reject_frame(c, FG_ERROR_RELEASE,
                         "pass \"%.200s\" releases \"%.200s\", which it neither reads nor writes; "
                         "declare that use, or release it in its last user",
                         FGI_PASS(c, pass), FGI_RESOURCE(c, resource));
    uint32_t user = c->job.declaration.uses[c->uses[last_use].declared].pass;
    fgi_reject_frame(c, FG_ERROR_RELEASE,
                     "pass \"%.200s\" uses \"%.200s\" after pass \"%.200s\" released it; move the "
                     "release to the last user, or drop it",
                     FGI_PASS(c, user), FGI_RESOURCE(c, resource), FGI_PASS(c, pass));
}

void fgi_check_links(fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    c->dependencies = (fgi_lists){0};
    c->releases = NULL;
    if (!declaration->link_count)
        return;
    list_dependencies(c);
    c->releases = FGI_FILLED(c, bool, declaration->pass_count, 0);
    for (uint32_t i = 0; i < declaration->link_count; i++)
        if (declaration->links[i].kind == FG_LINK_RELEASES)
            check_release(c, declaration->links[i].pass, declaration->links[i].other);
}

bool fgi_links_keep_order(const fgi_compiler *c)
{
    const fg_declaration *declaration = &c->job.declaration;
    for (uint32_t i = 0; i < declaration->link_count; i++) {
        const fg_declared_link *link = &declaration->links[i];
        if (link->kind == FG_LINK_DEPENDS_ON && link->other >= link->pass)
            return false;
    }
    return true;
}
