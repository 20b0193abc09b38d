"""OpenGL through EGL, with no display, by ctypes: the peer for rendering.

It draws what scenes.frame does: an sRGB texture with trilinear filtering, lit for each pixel, into
an sRGB frame buffer with a depth test.
"""

import ctypes as c
from typing import Any

import numpy as np

from hints import HostArray
from scenes import AMBIENT, TO_LIGHT, Scene

EGL_PLATFORM_DEVICE, EGL_OPENGL_API = 0x313F, 0x30A2
ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER, STATIC_DRAW = 0x8892, 0x8893, 0x88E4
UNSIGNED_BYTE, UNSIGNED_INT, FLOAT = 0x1401, 0x1405, 0x1406
RGB, RGBA, SRGB8_ALPHA8, DEPTH_COMPONENT24 = 0x1907, 0x1908, 0x8C43, 0x81A6
TEXTURE_2D, TEXTURE_MIN_FILTER, LINEAR_MIPMAP_LINEAR = 0x0DE1, 0x2801, 0x2703
FRAMEBUFFER, RENDERBUFFER, FRAMEBUFFER_SRGB = 0x8D40, 0x8D41, 0x8DB9
COLOR_ATTACHMENT0, DEPTH_ATTACHMENT, DEPTH_TEST = 0x8CE0, 0x8D00, 0x0B71
VERTEX_SHADER, FRAGMENT_SHADER, RENDERER = 0x8B31, 0x8B30, 0x1F01
TRIANGLES, COLOR_AND_DEPTH_BITS, UNPACK_ALIGNMENT = 4, 0x4100, 0x0CF5

SHADERS = {
    VERTEX_SHADER: """#version 330
        layout(location = 0) in vec3 position;
        layout(location = 1) in vec3 normal;
        layout(location = 2) in vec2 uv;
        uniform mat4 matrices[2]; // the model's, and all three together
        out vec3 facing;
        out vec2 place;
        void main() {
            gl_Position = matrices[1] * vec4(position, 1);
            facing = mat3(matrices[0]) * normal;
            place = uv;
        }""",
    FRAGMENT_SHADER: f"""#version 330
        in vec3 facing;
        in vec2 place;
        uniform sampler2D image;
        out vec4 color;
        void main() {{
            float direct = max(dot(normalize(facing), normalize(vec3{TO_LIGHT})), 0);
            color = vec4(texture(image, place).rgb * mix(direct, 1, {AMBIENT}), 1);
        }}""",
}


def address(array: HostArray) -> c.c_void_p:
    return c.c_void_p(array.ctypes.data)


class OpenGL:
    """A context on the first GPU or, if none is wanted, on a software renderer."""

    def __init__(self, on_gpu: bool) -> None:
        self._egl = c.CDLL("libEGL.so.1")
        self._egl.eglGetProcAddress.restype = c.c_void_p
        self._functions: dict[str, Any] = {}
        devices, count = (c.c_void_p * 32)(), c.c_int()
        self._call("eglQueryDevicesEXT", len(devices), devices, c.byref(count))
        for device in devices[: count.value]:
            if self._open(device) and ("llvmpipe" in self.renderer) != on_gpu:
                break
            self.close()
        else:
            raise OSError("EGL has no device of this kind")
        self._matrices_at = self._use_program()
        for feature in (DEPTH_TEST, FRAMEBUFFER_SRGB):
            self._call("glEnable", feature)

    def close(self) -> None:
        self._call("eglMakeCurrent", self._display, None, None, None)
        self._call("eglTerminate", self._display)

    def load(self, scene: Scene) -> None:
        self._call("glBindVertexArray", self._new("VertexArrays"))
        for number, column in enumerate((scene.positions, scene.normals, scene.uvs)):
            self._fill_buffer(ARRAY_BUFFER, column)
            self._call("glVertexAttribPointer", number, column.shape[1], FLOAT, 0, 0, None)
            self._call("glEnableVertexAttribArray", number)
        self._fill_buffer(ELEMENT_ARRAY_BUFFER, scene.indices)
        self._n_indices = scene.indices.size
        texels = np.ascontiguousarray(scene.texture[::-1])
        layout = (SRGB8_ALPHA8, texels.shape[1], texels.shape[0], 0, RGB, UNSIGNED_BYTE)
        self._call("glPixelStorei", UNPACK_ALIGNMENT, 1)
        self._call("glTexImage2D", TEXTURE_2D, 0, *layout, address(texels))
        self._call("glGenerateMipmap", TEXTURE_2D)
        self._call("glTexParameteri", TEXTURE_2D, TEXTURE_MIN_FILTER, LINEAR_MIPMAP_LINEAR)

    def aim(self, width: int, height: int, model: HostArray, whole: HostArray) -> None:
        """Makes a frame buffer, and keeps the matrices that each frame sends."""
        self._size = (width, height)
        self._matrices = np.array([model, whole], np.float32)
        self._call("glBindFramebuffer", FRAMEBUFFER, self._new("Framebuffers"))
        for use, kind in (COLOR_ATTACHMENT0, SRGB8_ALPHA8), (DEPTH_ATTACHMENT, DEPTH_COMPONENT24):
            buffer = self._new("Renderbuffers")
            self._call("glBindRenderbuffer", RENDERBUFFER, buffer)
            self._call("glRenderbufferStorage", RENDERBUFFER, kind, width, height)
            self._call("glFramebufferRenderbuffer", FRAMEBUFFER, use, RENDERBUFFER, buffer)
        self._call("glViewport", 0, 0, width, height)

    def draw(self) -> None:
        self._call("glUniformMatrix4fv", self._matrices_at, 2, 1, address(self._matrices))
        self._call("glClear", COLOR_AND_DEPTH_BITS)
        self._call("glDrawElements", TRIANGLES, self._n_indices, UNSIGNED_INT, None)
        self._call("glFlush")  # or a driver may drop frames that the next one clears

    def wait(self) -> None:
        self._call("glFinish")

    def read(self) -> HostArray:
        """The frame, with its top row first."""
        image = np.empty((*self._size[::-1], 4), np.uint8)
        self._call("glReadPixels", 0, 0, *self._size, RGBA, UNSIGNED_BYTE, address(image))
        if error := self._call("glGetError"):
            raise OSError(f"OpenGL reports error {error:#x}")
        return image[::-1]

    def _open(self, device: int | None) -> bool:
        arguments = (EGL_PLATFORM_DEVICE, c.c_void_p(device), None)
        self._display = self._pointer("eglGetPlatformDisplayEXT", *arguments)
        if not self._call("eglInitialize", self._display, None, None):
            return False
        self._call("eglBindAPI", EGL_OPENGL_API)
        context = self._pointer("eglCreateContext", self._display, None, None, None)
        if not context or not self._call("eglMakeCurrent", self._display, None, None, context):
            return False
        self.renderer = c.string_at(self._pointer("glGetString", RENDERER)).decode()
        return True

    def _use_program(self) -> int:
        """Gives the location of its matrices."""
        program = self._call("glCreateProgram")
        for kind, source in SHADERS.items():
            shader = self._call("glCreateShader", kind)
            self._call("glShaderSource", shader, 1, c.byref(c.c_char_p(source.encode())), None)
            self._call("glCompileShader", shader)
            self._call("glAttachShader", program, shader)
        self._call("glLinkProgram", program)
        self._call("glUseProgram", program)
        return int(self._call("glGetUniformLocation", program, b"matrices"))

    def _fill_buffer(self, target: int, data: HostArray) -> None:
        self._call("glBindBuffer", target, self._new("Buffers"))
        self._call("glBufferData", target, c.c_size_t(data.nbytes), address(data), STATIC_DRAW)

    def _new(self, kind: str) -> int:
        name = c.c_uint()
        self._call("glGen" + kind, 1, c.byref(name))
        return name.value

    def _pointer(self, name: str, *arguments: Any) -> c.c_void_p:
        return c.c_void_p(self._call(name, *arguments, result=c.c_void_p))

    def _call(self, name: str, *arguments: Any, result: Any = c.c_int) -> Any:
        if name not in self._functions:
            if not (function := self._egl.eglGetProcAddress(name.encode())):
                raise OSError(f"EGL has no {name}")
            self._functions[name] = c.CFUNCTYPE(result)(function)
        return self._functions[name](*arguments)
