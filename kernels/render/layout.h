/* How the arrays of a rasterize or render step are laid out. Like every header in this folder it is
 * both C and OpenCL C, so that the mock and the kernels do their arithmetic in one order. */
#ifndef RENDER_LAYOUT_H
#define RENDER_LAYOUT_H

enum {
    TEXTURE_BANKS = 16 /* the arrays of texels that a step can be given */
};

/* A step's inputs, in the order of its whole arrays. Any but the first two may be absent. */
enum scene_input {
    SCENE_POSITIONS,   /* f32[n, 3]; in clip space, f32[n, 4], for STEP_RASTERIZE */
    SCENE_INDICES,     /* i32[m, 3]; a triangle with one out of range is not drawn */
    SCENE_NORMALS,     /* f32[n, 3] */
    SCENE_UVS,         /* f32[n, 2] */
    SCENE_COLORS,      /* f32[n, color_channels] */
    SCENE_MATERIAL_OF, /* i32[m] */
    SCENE_MATERIALS,   /* struct material, at least one; never absent from STEP_RENDER */
    SCENE_LIGHTS,      /* struct light; without it every material is unlit */
    SCENE_MODEL,       /* f32[4, 4], like the next two */
    SCENE_VIEW,
    SCENE_PROJECTION,
    SCENE_BACKGROUND, /* f32[background_channels] */
    SCENE_TEXTURES,   /* struct texture */
    SCENE_FIRST_BANK, /* u8 */
    SCENE_INPUTS = SCENE_FIRST_BANK + TEXTURE_BANKS
};

enum cull {
    CULL_NONE,
    CULL_BACK, /* a front face runs counter-clockwise on the screen */
    CULL_FRONT,
};

struct vec3 {
    float x, y, z;
};

struct vec4 {
    float x, y, z, w;
};

enum shading {
    SHADING_LAMBERT,
    SHADING_UNLIT,
    SHADING_BLINN_PHONG,
};

enum alpha_mode {
    ALPHA_OPAQUE,
    ALPHA_MASK,
    ALPHA_BLEND,
};

/* Materials and lights are rows of an f32 array, so their enums and indices are floats too. */
struct material {
    float shading;
    struct vec4 color;
    float texture; /* none if out of range */
    struct vec3 specular;
    float shininess;
    float alpha_mode, alpha_cutoff;
};

enum light_kind {
    LIGHT_AMBIENT,
    LIGHT_DIRECTIONAL,
    LIGHT_POINT,
    LIGHT_SPOT,
};

struct light {
    float kind;
    struct vec3 color;
    float intensity;
    struct vec3 position, direction, attenuation;
    float inner_cosine, outer_cosine;
};

enum filter {
    FILTER_BILINEAR,
    FILTER_NEAREST,
    FILTER_TRILINEAR,
};

enum wrap {
    WRAP_REPEAT,
    WRAP_CLAMP,
    WRAP_MIRROR,
};

/* sRGB texels, top row first. With FILTER_TRILINEAR each level is followed by one of half its
 * sides, rounded down but at least 1, until both are 1. */
struct texture {
    int bank, offset_bytes;
    int width, height, channels;
    int filter, wrap;
};

#endif
