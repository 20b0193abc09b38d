/* What the rendering functions share: a scene while it is put together, and its parts. */
#pragma once

#include "interp/builtin.h"
#include "ops/scene.h"

struct scene_draft {
    struct scene_settings settings;
    struct node *inputs[SCENE_INPUTS]; /* NULL where absent */
};

/* A table of one of these kinds, such as "render's lights" (scene_columns.c). */
struct scene_table {
    struct table table; /* settled; it has no columns if none was given */
    int64_t count;
    const char *what;
};

/* With `only`, an array stands for a table with just that column. */
struct scene_table scene_table_of(struct graph *g, struct object object, const char *only,
                                  const char *what);
/* Its data is NULL if there is no such column. */
struct tensor scene_table_find(struct scene_table rows, const char *name);
/* "the color of render's lights" */
const char *scene_table_name(struct graph *g, struct scene_table rows, const char *name);
/* A column of numbers with `least` to `most` in each row, or with one axis if `most` is 0. Its data
 * is NULL if there is no such column. */
struct tensor scene_table_numbers(struct graph *g, struct scene_table rows, const char *name,
                                  int least, int most);
/* The data, checked to have no null. */
struct node *without_nulls(struct graph *g, struct tensor tensor, const char *what);
/* As i32, checked to be integers from `least` up to `end`, or null. */
struct node *indices_within(struct graph *g, struct tensor tensor, int64_t least, int64_t end,
                            const char *what);

/* The last axis of these holds channels, and the last of 2 or 4 is alpha (color.c). */
/* As linear f32: u8 is sRGB, and other types are linear already. */
struct node *color_to_linear(struct graph *g, struct node *color);
/* As sRGB u8. */
struct node *color_from_linear(struct graph *g, struct node *color);

/* scene_tables.c. The textures come first, since materials refer to them. */
void scene_add_materials(struct graph *g, struct scene_draft *scene, struct object materials);
void scene_add_lights(struct graph *g, struct scene_draft *scene, struct object lights);

/* textures.c */
void scene_add_textures(struct graph *g, struct scene_draft *scene, struct object textures,
                        struct object filters, struct object wraps);
struct object trace_mipmaps(struct graph *g, const struct builtin_call *call);

/* transforms.c. As f32[4, 4]; a product of plain matrices is worked out on the host. */
struct node *object_to_transform(struct graph *g, struct object object, const char *what);
struct object trace_look_at(struct graph *g, const struct builtin_call *call);
struct object trace_perspective(struct graph *g, const struct builtin_call *call);
struct object trace_rotate(struct graph *g, const struct builtin_call *call);
struct object trace_translate(struct graph *g, const struct builtin_call *call);
