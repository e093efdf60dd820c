#!/usr/bin/env python3
"""Drives the shared library from Python's ctypes: plain functions and structs, and no macro.

Usage: frame.py PATH/libframegraph_core.so    (configure with -DBUILD_SHARED_LIBS=ON)
"""
import sys
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, c_char, c_char_p, c_float, c_int, c_uint32,
                    c_uint64, c_void_p)

# The few enumerators that this frame needs, from types.h.
OK, ERROR_NEVER_WRITTEN = 0, 6
RENDER = 1
SAMPLED, COLOR = 1, 3
RGBA16_FLOAT = 30


class Resource(Structure):
    _fields_ = [("id", c_uint64)]


class Pass(Structure):
    _fields_ = [("graph", c_void_p), ("id", c_uint64)]


class Rect(Structure):
    _fields_ = [("x", c_int), ("y", c_int), ("width", c_uint32), ("height", c_uint32)]


class Error(Structure):
    _fields_ = [("code", c_int), ("message", c_char * 2048)]


class ResourceDesc(Structure):
    _fields_ = [("format", c_int), ("width", c_uint32), ("height", c_uint32), ("depth", c_uint32),
                ("layers", c_uint32), ("mips", c_uint32), ("samples", c_uint32), ("type", c_int),
                ("size", c_uint64), ("relative_to", Resource), ("scale", c_float),
                ("scale_y", c_float)]


Callback = CFUNCTYPE(None, c_void_p, c_void_p)

if len(sys.argv) != 2:
    sys.exit(__doc__)
fg = CDLL(sys.argv[1])
for function, result, *parameters in [
    (fg.fg_create_null_device, c_void_p, c_void_p),
    (fg.fg_destroy_device, None, c_void_p),
    (fg.fg_create_graph, c_void_p, c_void_p, POINTER(Error)),
    (fg.fg_destroy_graph, None, c_void_p),
    (fg.fg_last_error, POINTER(Error), c_void_p),
    (fg.fg_begin, Resource, c_void_p, c_void_p),
    (fg.fg_create_transient, Resource, c_void_p, c_char_p, POINTER(ResourceDesc)),
    (fg.fg_create_persistent, Resource, c_void_p, c_char_p, POINTER(ResourceDesc)),
    (fg.fg_add_pass, Pass, c_void_p, c_char_p, c_int),
    (fg.fg_reads, None, Pass, Resource, c_int),
    (fg.fg_writes, None, Pass, Resource, c_int),
    (fg.fg_execute, Pass, Pass, Callback, c_void_p),
    (fg.fg_submit, c_int, c_void_p),
    (fg.fg_pass_name, c_char_p, c_void_p),
    (fg.fg_viewport, Rect, c_void_p),
]:
    function.restype, function.argtypes = result, parameters

device = fg.fg_create_null_device(None)
graph = fg.fg_create_graph(device, None)
picture = fg.fg_create_persistent(graph, b"picture", ResourceDesc(RGBA16_FLOAT, 640, 360))
ran = []


@Callback
def note(context, _user):
    ran.append((fg.fg_pass_name(context).decode(), fg.fg_viewport(context).width))


def draw(name, target, source=None):
    render_pass = fg.fg_add_pass(graph, name, RENDER)
    fg.fg_writes(render_pass, target, COLOR)
    if source:
        fg.fg_reads(render_pass, source, SAMPLED)
    fg.fg_execute(render_pass, note, None)


def run_frame(with_scene):
    fg.fg_begin(graph, None)
    half = ResourceDesc(RGBA16_FLOAT, relative_to=picture, scale=0.5)
    hdr = fg.fg_create_transient(graph, b"hdr", half)
    draw(b"upscale", picture, hdr)
    draw(b"unused", fg.fg_create_transient(graph, b"debug", half))
    if with_scene:
        draw(b"scene", hdr)
    return fg.fg_submit(graph)


mistake = run_frame(with_scene=False)
print("Without the scene:", fg.fg_last_error(graph).contents.message.decode())
result = run_frame(with_scene=True)
print("With it, each pass that ran and its width:", ran)
fg.fg_destroy_graph(graph)
fg.fg_destroy_device(device)
right = (mistake, result, ran) == (ERROR_NEVER_WRITTEN, OK, [("scene", 320), ("upscale", 640)])
sys.exit(0 if right else 1)
