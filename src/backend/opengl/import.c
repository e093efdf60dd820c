/* The application's objects, as a frame takes them and gives them back. */
#include "backend/opengl/backend.h"

static bool is_used_import(const fg_context *context, uint32_t resource)
{
    return context->resources[resource].origin == FG_IMPORTED &&
           context->plan->resources[resource].access;
}

static uint32_t resource_count(const fg_context *context)
{
    return fg_get_declaration(fg_context_graph(context)).resource_count;
}

/* Why the object cannot be what its descriptor says, or NULL. It binds a framebuffer. */
static const char *fault_of(const fgi_gl *gl, uint64_t handle, const fg_shape *shape)
{
    GLuint name = fgi_gl_name(handle);
    if (!(handle & FGI_GL_FRAMEBUFFER) && shape->type == FG_BUFFER)
        return gl->IsBuffer(name) ? NULL : "is no buffer of this context";
    if (handle & FGI_GL_BUFFER)
        return "is a buffer; give it a size and no format";
    if (!(handle & FGI_GL_FRAMEBUFFER))
        return gl->IsTexture(name) ? NULL : "is no texture of this context";
    if (shape->type != FG_TEXTURE_2D || shape->mips > 1)
        return "is a framebuffer; describe it as a 2D texture of one mip";
    if (name && !gl->IsFramebuffer(name))
        return "is no framebuffer of this context";
    gl->BindFramebuffer(GL_FRAMEBUFFER, name);
    if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE)
        return NULL;
    return name ? "is an incomplete framebuffer" : "is the window, and the context has none";
}

/* Whether the bound framebuffer turns linear colour into sRGB. */
static bool encodes(const fgi_gl *gl, GLuint name)
{
    GLenum point = name                                  ? GL_COLOR_ATTACHMENT0
                   : gl->es                              ? GL_BACK
                   : fgi_gl_integer(gl, GL_DOUBLEBUFFER) ? GL_BACK_LEFT
                                                         : GL_FRONT_LEFT;
    GLint encoding = GL_LINEAR;
    gl->GetFramebufferAttachmentParameteriv(GL_FRAMEBUFFER, point,
                                            GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
    return encoding == GL_SRGB;
}

/* Shaders cannot wait for a stand-in in the middle of a pass, so they get it now. */
static fg_result take_framebuffer(fgi_gl_session *session, uint64_t handle,
                                  const fg_declared_resource *resource, uint32_t access)
{
    bool unencoded = fgi_gl_info(&resource->shape)->number == FG_SRGB &&
                     resource->shape.samples == 1 && !encodes(session->gl, fgi_gl_name(handle));
    if (!unencoded && !(access & ~(uint32_t)FGI_GL_TARGET_ACCESSES))
        return FG_OK;
    return fgi_gl_stand_in(session, &handle, &resource->shape,
                           (resource->first != FG_STATE_UNDEFINED ? FGI_GL_KEEP : 0) |
                               (access & FG_WRITE_ACCESSES ? FGI_GL_WRITE : 0) |
                               (unencoded ? FGI_GL_UNENCODED : 0));
}

fg_result fgi_gl_take_imports(fg_context *context)
{
    fgi_gl_session *session = context->session;
    fg_result result = FG_OK;
    session->stores_to_imports = false;
    for (uint32_t i = 0, count = resource_count(context); i < count && result == FG_OK; i++) {
        if (!is_used_import(context, i))
            continue;
        const fg_declared_resource *resource = &context->resources[i];
        uint32_t access = context->plan->resources[i].access;
        uint64_t handle = context->handles[i];
        const char *fault = fault_of(session->gl, handle, &resource->shape);
        if (fault)
            return fgi_make_error(&session->error, FG_ERROR_ARGUMENT,
                                  "the import \"%.200s\" has the OpenGL name %u, which %s",
                                  fg_resource_at(fg_context_graph(context), i).name,
                                  fgi_gl_name(handle), fault);

        /* An earlier frame may have stored to it, and left it ready for only one kind of use. */
        fgi_gl_issue(session, fgi_gl_pending(session, handle, &resource->shape, access));
        session->stores_to_imports |= (access & FG_STORAGE_WRITE) != 0;
        if (handle & FGI_GL_FRAMEBUFFER)
            result = take_framebuffer(session, handle, resource, access);
    }
    return result;
}

/* No barrier of the plan follows the last store to an import that states no use after the frame.
   OpenGL has no layouts to keep track of, so such an import is left ready for everything. */
void fgi_gl_give_back_imports(fg_context *context, bool keep)
{
    fgi_gl_session *session = context->session;
    GLbitfield bits = 0;
    for (uint32_t i = 0, count = resource_count(context); i < count; i++) {
        if (!is_used_import(context, i) || !(context->plan->resources[i].access & FG_STORAGE_WRITE))
            continue;
        const fg_declared_resource *resource = &context->resources[i];
        uint32_t last = resource->last ? resource->last : resource->first;
        bool open = last == FG_STATE_UNKNOWN || last == FG_STATE_UNDEFINED || !keep;
        if (open || last == FG_STATE_STORAGE_WRITE)
            fgi_gl_mark_written(session, context->handles[i], &resource->shape);
        if (open)
            bits |= fgi_gl_pending(session, context->handles[i], &resource->shape, FG_EVERY_READ);
    }
    fgi_gl_issue(session, bits);
}
