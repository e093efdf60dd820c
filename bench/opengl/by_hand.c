/* The frame as plain OpenGL calls. */
#include "frame.h"

#include <stddef.h>

static GLuint create_texture(GLenum format)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, format, SIDE, SIDE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    return texture;
}

static GLuint create_framebuffer(GLuint color, GLuint depth)
{
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color, 0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
    return framebuffer;
}

by_hand create_by_hand(void)
{
    by_hand h = {.color = create_texture(GL_RGBA8),
                 .depth = create_texture(GL_DEPTH_COMPONENT32F),
                 .filtered = create_texture(GL_RGBA16F),
                 .output = create_texture(GL_RGBA8)};
    h.scene_framebuffer = create_framebuffer(h.color, h.depth);
    h.output_framebuffer = create_framebuffer(h.output, 0);
    return h;
}

static void bind_framebuffer(GLuint framebuffer)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glDisable(GL_FRAMEBUFFER_SRGB);
    if (framebuffer)
        glDrawBuffers(1, &(GLenum){GL_COLOR_ATTACHMENT0});
}

static void set_masks(GLboolean depth, GLuint stencil)
{
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthMask(depth);
    glStencilMask(stencil);
    glDisable(GL_RASTERIZER_DISCARD);
}

static void disable_tests(void)
{
    static const GLenum tests[] = {
        GL_BLEND,        GL_CULL_FACE,           GL_DEPTH_TEST,
        GL_STENCIL_TEST, GL_POLYGON_OFFSET_FILL, GL_SAMPLE_ALPHA_TO_COVERAGE};
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++)
        glDisable(tests[i]);
}

static void unmask(GLuint framebuffer)
{
    bind_framebuffer(framebuffer);
    set_masks(GL_TRUE, ~0U);
    glDisable(GL_SCISSOR_TEST);
}

static void start_pass(GLuint framebuffer, GLboolean depth)
{
    bind_framebuffer(framebuffer);
    glViewport(0, 0, SIDE, SIDE);
    glScissor(0, 0, SIDE, SIDE);
    glEnable(GL_SCISSOR_TEST);
    set_masks(depth, 0);
    disable_tests();
}

static void clear_scene(void)
{
    glClearBufferfv(GL_COLOR, 0, background);
    glClearBufferfv(GL_DEPTH, 0, &(float){1});
}

static void filter(const by_hand *h, const work *w)
{
    glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &(GLenum){GL_DEPTH_ATTACHMENT});
    glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, h->color);
    glBindImageTexture(0, h->filtered, 0, GL_FALSE, 0, GL_READ_WRITE, GL_RGBA16F);
    dispatch_filter(w);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
}

static void blend(const by_hand *h, const work *w)
{
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, h->filtered);
    draw_blend(w);
}

static void poll_fence(const by_hand *h)
{
    if (h->fence) {
        glClientWaitSync(h->fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0);
        glDeleteSync(h->fence);
    }
}

void record_same_calls(by_hand *h, const work *w, int views)
{
    poll_fence(h);
    for (int view = 0; view < views; view++) {
        unmask(h->scene_framebuffer);
        clear_scene();
        start_pass(h->scene_framebuffer, GL_TRUE);
        draw_scene(w);
        glBindFramebuffer(GL_FRAMEBUFFER, h->scene_framebuffer);
        filter(h, w);
        start_pass(h->output_framebuffer, GL_FALSE);
        blend(h, w);
    }
    unmask(0);
    disable_tests();
    h->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

void record_fewest_calls(by_hand *h, const work *w, int views)
{
    poll_fence(h);
    glViewport(0, 0, SIDE, SIDE);
    for (int view = 0; view < views; view++) {
        glBindFramebuffer(GL_FRAMEBUFFER, h->scene_framebuffer);
        clear_scene();
        glDisable(GL_BLEND);
        draw_scene(w);
        filter(h, w);
        glBindFramebuffer(GL_FRAMEBUFFER, h->output_framebuffer);
        blend(h, w);
    }
    h->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}
