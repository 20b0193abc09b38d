/* The parameters of a rasterize or render step, in C and in OpenCL C. */
#ifndef RENDER_SETTINGS_H
#define RENDER_SETTINGS_H

struct scene_settings {
    int present;       /* a bit for each enum scene_input (layout.h) */
    int width, height; /* in samples */
    int supersample;   /* samples along each side of a pixel */
    int cull;
    int n_vertices, n_triangles, n_materials, n_lights, n_textures;
    int color_channels, background_channels;
    int may_mask, may_blend; /* whether any material can have that alpha mode */
};

#endif
