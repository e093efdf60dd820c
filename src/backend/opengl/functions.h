/* The OpenGL functions that we call, as lists for X(type, name). */
#ifndef FGI_GL_FUNCTIONS_H
#define FGI_GL_FUNCTIONS_H

/* Those that OpenGL 4.3 and OpenGL ES 3.1 both have. */
#define FGI_GL_FUNCTIONS(X)                                                                        \
    X(PFNGLACTIVETEXTUREPROC, ActiveTexture)                                                       \
    X(PFNGLATTACHSHADERPROC, AttachShader)                                                         \
    X(PFNGLBINDBUFFERPROC, BindBuffer)                                                             \
    X(PFNGLBINDBUFFERBASEPROC, BindBufferBase)                                                     \
    X(PFNGLBINDBUFFERRANGEPROC, BindBufferRange)                                                   \
    X(PFNGLBINDFRAMEBUFFERPROC, BindFramebuffer)                                                   \
    X(PFNGLBINDIMAGETEXTUREPROC, BindImageTexture)                                                 \
    X(PFNGLBINDSAMPLERPROC, BindSampler)                                                           \
    X(PFNGLBINDTEXTUREPROC, BindTexture)                                                           \
    X(PFNGLBINDVERTEXARRAYPROC, BindVertexArray)                                                   \
    X(PFNGLBINDVERTEXBUFFERPROC, BindVertexBuffer)                                                 \
    X(PFNGLBLENDEQUATIONPROC, BlendEquation)                                                       \
    X(PFNGLBLENDFUNCSEPARATEPROC, BlendFuncSeparate)                                               \
    X(PFNGLBLITFRAMEBUFFERPROC, BlitFramebuffer)                                                   \
    X(PFNGLBUFFERDATAPROC, BufferData)                                                             \
    X(PFNGLCHECKFRAMEBUFFERSTATUSPROC, CheckFramebufferStatus)                                     \
    X(PFNGLCLEARPROC, Clear)                                                                       \
    X(PFNGLCLEARBUFFERFIPROC, ClearBufferfi)                                                       \
    X(PFNGLCLEARBUFFERFVPROC, ClearBufferfv)                                                       \
    X(PFNGLCLEARBUFFERIVPROC, ClearBufferiv)                                                       \
    X(PFNGLCLEARBUFFERUIVPROC, ClearBufferuiv)                                                     \
    X(PFNGLCLEARCOLORPROC, ClearColor)                                                             \
    X(PFNGLCLIENTWAITSYNCPROC, ClientWaitSync)                                                     \
    X(PFNGLCOLORMASKPROC, ColorMask)                                                               \
    X(PFNGLCOMPILESHADERPROC, CompileShader)                                                       \
    X(PFNGLCOPYBUFFERSUBDATAPROC, CopyBufferSubData)                                               \
    X(PFNGLCREATEPROGRAMPROC, CreateProgram)                                                       \
    X(PFNGLCREATESHADERPROC, CreateShader)                                                         \
    X(PFNGLCULLFACEPROC, CullFace)                                                                 \
    X(PFNGLDELETEBUFFERSPROC, DeleteBuffers)                                                       \
    X(PFNGLDELETEFRAMEBUFFERSPROC, DeleteFramebuffers)                                             \
    X(PFNGLDELETEPROGRAMPROC, DeleteProgram)                                                       \
    X(PFNGLDELETEQUERIESPROC, DeleteQueries)                                                       \
    X(PFNGLDELETESAMPLERSPROC, DeleteSamplers)                                                     \
    X(PFNGLDELETESHADERPROC, DeleteShader)                                                         \
    X(PFNGLDELETESYNCPROC, DeleteSync)                                                             \
    X(PFNGLDELETETEXTURESPROC, DeleteTextures)                                                     \
    X(PFNGLDELETEVERTEXARRAYSPROC, DeleteVertexArrays)                                             \
    X(PFNGLDEPTHFUNCPROC, DepthFunc)                                                               \
    X(PFNGLDEPTHMASKPROC, DepthMask)                                                               \
    X(PFNGLDEPTHRANGEFPROC, DepthRangef)                                                           \
    X(PFNGLDISABLEPROC, Disable)                                                                   \
    X(PFNGLDISPATCHCOMPUTEPROC, DispatchCompute)                                                   \
    X(PFNGLDISPATCHCOMPUTEINDIRECTPROC, DispatchComputeIndirect)                                   \
    X(PFNGLDRAWARRAYSINDIRECTPROC, DrawArraysIndirect)                                             \
    X(PFNGLDRAWARRAYSINSTANCEDPROC, DrawArraysInstanced)                                           \
    X(PFNGLDRAWBUFFERSPROC, DrawBuffers)                                                           \
    X(PFNGLDRAWELEMENTSINDIRECTPROC, DrawElementsIndirect)                                         \
    X(PFNGLDRAWELEMENTSINSTANCEDPROC, DrawElementsInstanced)                                       \
    X(PFNGLENABLEPROC, Enable)                                                                     \
    X(PFNGLENABLEVERTEXATTRIBARRAYPROC, EnableVertexAttribArray)                                   \
    X(PFNGLFENCESYNCPROC, FenceSync)                                                               \
    X(PFNGLFINISHPROC, Finish)                                                                     \
    X(PFNGLFRAMEBUFFERPARAMETERIPROC, FramebufferParameteri)                                       \
    X(PFNGLFRAMEBUFFERTEXTURE2DPROC, FramebufferTexture2D)                                         \
    X(PFNGLFRAMEBUFFERTEXTURELAYERPROC, FramebufferTextureLayer)                                   \
    X(PFNGLFRONTFACEPROC, FrontFace)                                                               \
    X(PFNGLGENBUFFERSPROC, GenBuffers)                                                             \
    X(PFNGLGENFRAMEBUFFERSPROC, GenFramebuffers)                                                   \
    X(PFNGLGENQUERIESPROC, GenQueries)                                                             \
    X(PFNGLGENSAMPLERSPROC, GenSamplers)                                                           \
    X(PFNGLGENTEXTURESPROC, GenTextures)                                                           \
    X(PFNGLGENVERTEXARRAYSPROC, GenVertexArrays)                                                   \
    X(PFNGLGETBUFFERPARAMETERI64VPROC, GetBufferParameteri64v)                                     \
    X(PFNGLGETERRORPROC, GetError)                                                                 \
    X(PFNGLGETFRAMEBUFFERATTACHMENTPARAMETERIVPROC, GetFramebufferAttachmentParameteriv)           \
    X(PFNGLGETINTEGER64VPROC, GetInteger64v)                                                       \
    X(PFNGLGETINTEGERVPROC, GetIntegerv)                                                           \
    X(PFNGLGETINTERNALFORMATIVPROC, GetInternalformativ)                                           \
    X(PFNGLGETPROGRAMINFOLOGPROC, GetProgramInfoLog)                                               \
    X(PFNGLGETPROGRAMIVPROC, GetProgramiv)                                                         \
    X(PFNGLGETSHADERINFOLOGPROC, GetShaderInfoLog)                                                 \
    X(PFNGLGETSHADERIVPROC, GetShaderiv)                                                           \
    X(PFNGLGETSTRINGPROC, GetString)                                                               \
    X(PFNGLGETSTRINGIPROC, GetStringi)                                                             \
    X(PFNGLGETTEXPARAMETERIVPROC, GetTexParameteriv)                                               \
    X(PFNGLGETUNIFORMLOCATIONPROC, GetUniformLocation)                                             \
    X(PFNGLINVALIDATEFRAMEBUFFERPROC, InvalidateFramebuffer)                                       \
    X(PFNGLISBUFFERPROC, IsBuffer)                                                                 \
    X(PFNGLISENABLEDPROC, IsEnabled)                                                               \
    X(PFNGLISFRAMEBUFFERPROC, IsFramebuffer)                                                       \
    X(PFNGLISTEXTUREPROC, IsTexture)                                                               \
    X(PFNGLLINKPROGRAMPROC, LinkProgram)                                                           \
    X(PFNGLMAPBUFFERRANGEPROC, MapBufferRange)                                                     \
    X(PFNGLMEMORYBARRIERPROC, MemoryBarrier)                                                       \
    X(PFNGLPIXELSTOREIPROC, PixelStorei)                                                           \
    X(PFNGLPOLYGONOFFSETPROC, PolygonOffset)                                                       \
    X(PFNGLREADBUFFERPROC, ReadBuffer)                                                             \
    X(PFNGLREADPIXELSPROC, ReadPixels)                                                             \
    X(PFNGLSAMPLERPARAMETERIPROC, SamplerParameteri)                                               \
    X(PFNGLSCISSORPROC, Scissor)                                                                   \
    X(PFNGLSHADERSOURCEPROC, ShaderSource)                                                         \
    X(PFNGLSTENCILFUNCPROC, StencilFunc)                                                           \
    X(PFNGLSTENCILMASKPROC, StencilMask)                                                           \
    X(PFNGLSTENCILMASKSEPARATEPROC, StencilMaskSeparate)                                           \
    X(PFNGLSTENCILOPPROC, StencilOp)                                                               \
    X(PFNGLTEXPARAMETERIPROC, TexParameteri)                                                       \
    X(PFNGLTEXSTORAGE2DPROC, TexStorage2D)                                                         \
    X(PFNGLTEXSTORAGE2DMULTISAMPLEPROC, TexStorage2DMultisample)                                   \
    X(PFNGLTEXSTORAGE3DPROC, TexStorage3D)                                                         \
    X(PFNGLTEXSUBIMAGE2DPROC, TexSubImage2D)                                                       \
    X(PFNGLTEXSUBIMAGE3DPROC, TexSubImage3D)                                                       \
    X(PFNGLUNIFORM1FVPROC, Uniform1fv)                                                             \
    X(PFNGLUNIFORM1IVPROC, Uniform1iv)                                                             \
    X(PFNGLUNIFORM1UIVPROC, Uniform1uiv)                                                           \
    X(PFNGLUNIFORM2FVPROC, Uniform2fv)                                                             \
    X(PFNGLUNIFORM2IVPROC, Uniform2iv)                                                             \
    X(PFNGLUNIFORM2UIVPROC, Uniform2uiv)                                                           \
    X(PFNGLUNIFORM3FVPROC, Uniform3fv)                                                             \
    X(PFNGLUNIFORM3IVPROC, Uniform3iv)                                                             \
    X(PFNGLUNIFORM3UIVPROC, Uniform3uiv)                                                           \
    X(PFNGLUNIFORM4FVPROC, Uniform4fv)                                                             \
    X(PFNGLUNIFORM4IVPROC, Uniform4iv)                                                             \
    X(PFNGLUNIFORM4UIVPROC, Uniform4uiv)                                                           \
    X(PFNGLUNIFORMMATRIX2FVPROC, UniformMatrix2fv)                                                 \
    X(PFNGLUNIFORMMATRIX2X3FVPROC, UniformMatrix2x3fv)                                             \
    X(PFNGLUNIFORMMATRIX2X4FVPROC, UniformMatrix2x4fv)                                             \
    X(PFNGLUNIFORMMATRIX3FVPROC, UniformMatrix3fv)                                                 \
    X(PFNGLUNIFORMMATRIX3X2FVPROC, UniformMatrix3x2fv)                                             \
    X(PFNGLUNIFORMMATRIX3X4FVPROC, UniformMatrix3x4fv)                                             \
    X(PFNGLUNIFORMMATRIX4FVPROC, UniformMatrix4fv)                                                 \
    X(PFNGLUNIFORMMATRIX4X2FVPROC, UniformMatrix4x2fv)                                             \
    X(PFNGLUNIFORMMATRIX4X3FVPROC, UniformMatrix4x3fv)                                             \
    X(PFNGLUNMAPBUFFERPROC, UnmapBuffer)                                                           \
    X(PFNGLUSEPROGRAMPROC, UseProgram)                                                             \
    X(PFNGLVERTEXATTRIBBINDINGPROC, VertexAttribBinding)                                           \
    X(PFNGLVERTEXATTRIBFORMATPROC, VertexAttribFormat)                                             \
    X(PFNGLVERTEXATTRIBIFORMATPROC, VertexAttribIFormat)                                           \
    X(PFNGLVERTEXBINDINGDIVISORPROC, VertexBindingDivisor)                                         \
    X(PFNGLVIEWPORTPROC, Viewport)

/* Those that may be NULL. Each adds the first versions of OpenGL and of ES that have it, with 0 for
   never, and the extensions that bring it earlier. */
#define FGI_GL_OPTIONAL_FUNCTIONS(X)                                                               \
    X(PFNGLCLEARBUFFERSUBDATAPROC, ClearBufferSubData, 43, 0, "")                                  \
    X(PFNGLCLIPCONTROLPROC, ClipControl, 45, 0, "ARB_clip_control EXT_clip_control")               \
    X(PFNGLCOPYIMAGESUBDATAPROC, CopyImageSubData, 43, 32, "OES_copy_image EXT_copy_image")        \
    X(PFNGLENABLEIPROC, Enablei, 43, 32, "OES_draw_buffers_indexed EXT_draw_buffers_indexed")      \
    X(PFNGLFRAMEBUFFERTEXTUREPROC, FramebufferTexture, 43, 32,                                     \
      "OES_geometry_shader EXT_geometry_shader")                                                   \
    X(PFNGLGETGRAPHICSRESETSTATUSPROC, GetGraphicsResetStatus, 45, 32, "EXT_robustness")           \
    X(PFNGLGETQUERYOBJECTUI64VPROC, GetQueryObjectui64v, 43, 0, "EXT_disjoint_timer_query")        \
    X(PFNGLGETTEXTURESUBIMAGEPROC, GetTextureSubImage, 45, 0, "ARB_get_texture_sub_image")         \
    X(PFNGLOBJECTLABELPROC, ObjectLabel, 43, 32, "KHR_debug")                                      \
    X(PFNGLPOLYGONMODEPROC, PolygonMode, 43, 0, "")                                                \
    X(PFNGLPOPDEBUGGROUPPROC, PopDebugGroup, 43, 32, "KHR_debug")                                  \
    X(PFNGLPROVOKINGVERTEXPROC, ProvokingVertex, 43, 0, "")                                        \
    X(PFNGLPUSHDEBUGGROUPPROC, PushDebugGroup, 43, 32, "KHR_debug")                                \
    X(PFNGLQUERYCOUNTERPROC, QueryCounter, 43, 0, "EXT_disjoint_timer_query")                      \
    X(PFNGLTEXSTORAGE3DMULTISAMPLEPROC, TexStorage3DMultisample, 43, 32,                           \
      "OES_texture_storage_multisample_2d_array")                                                  \
    X(PFNGLTEXTUREVIEWPROC, TextureView, 43, 0, "OES_texture_view EXT_texture_view")

#endif
