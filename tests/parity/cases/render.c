/* Drawing triangles. Ids and depths match exactly, and colours within one level. */
#include "cases.h"

/* Every three rows of the positions make a triangle. */
#define SOUP "let t = reshape(arange(3 * n), [n, 3]); "
/* A camera inside a cloud of triangles, so that many are clipped. */
#define CAMERA                                                          \
    "model=rotate(30, [1, 2, 3]), view=look_at([1, 2, 7], [0, 0, 0]), " \
    "projection=perspective(70, n / m, 0.5, 14)"
#define MESH                                                                           \
    "let v = table(position=a[:, :3], normal=a[:, 3:6], uv=a[:, 6:8] / 4, "            \
    "color=abs(a[:, 8:]) / 8); let t = table(indices=reshape(arange(3 * n), [n, 3]), " \
    "material=arange(n) % 4); "
#define LIGHTS                                                                                     \
    "lights=table(kind=[\"ambient\", \"directional\", \"point\", \"spot\"], intensity=[0.1, 0.4, " \
    "2, 1], position=[[0, 0, 0], [0, 0, 0], [1, 1, 1], [0, 0, 9]], attenuation=[[1, 0, 0], "       \
    "[1, 0, 0], [1, 0.5, 0.1], [1, 0, 0]])"
#define CORNERS "let a = reshape(corners, [3 * n, 12]); "

static const struct parity_case cases[] = {
    {"rasterize_large_and_clipped",
     SOUP "let c = reshape(a, [3 * n, 4]); rasterize(c, t, n, m); "
          "rasterize(c, t, 3 * n, 2 * m, cull=\"back\")",
     {{"a", "n 12", SMOOTH}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 4,
     .extra_launches = 6},
    {"rasterize_small",
     "let c = reshape(a + b / 8, [-1, 4]) * array([1, 1, 1, 0], dtype=f32) + array([0, 0, 0, 8], "
     "dtype=f32); rasterize(c, reshape(arange(3 * m * n), [-1, 3]), n, m)",
     {{"a", "m n 1 4", SMOOTH}, {"b", "m n 3 4", SMOOTH}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 3,
     .extra_launches = 3},
    {"rasterize_ties_on_the_grid",
     SOUP "rasterize(reshape(a, [3 * n, 4]), t, 6, 18)",
     {{"a", "n 12", SMALL}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 2,
     .extra_launches = 3},
    {"rasterize_any_bits",
     "rasterize(a, reshape(arange(3 * n), [n, 3]) * 7 % maximum(n, 1), 21, 13)",
     {{"a", "n 4"}},
     ONLY(GPUC_F32),
     LENGTHS,
     .steps = 2,
     .extra_launches = 3},
    {"rasterize_bad_index",
     "rasterize(a, t, 9, 9)",
     {{"a", "n 4", SMOOTH}, {"t", "m 3", INDICES, GPUC_I32}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 2,
     .extra_launches = 3,
     .fails = true},
    {"render_lit_and_textured",
     CORNERS MESH "render(v, t, n, m, " CAMERA ", " LIGHTS ", supersample=2, "
                  "background=[0.1, 0.2, 0.3], textures=[img, img[1:], img[:, :, 0]], "
                  "filter=[\"nearest\", \"bilinear\", \"bilinear\"], wrap=[\"repeat\", \"mirror\", "
                  "\"clamp\"], materials=table(texture=[0, 1, 2, -1], shading=[\"lambert\", "
                  "\"blinn_phong\", \"unlit\", \"blinn_phong\"]))",
     {{"corners", "n 36", SMOOTH}, {"img", "m n k", EDGES, GPUC_U8}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 12,
     .extra_launches = 3,
     .slack = 1},
    {"render_masked_and_blended",
     CORNERS MESH "render(v, t, n, m, " CAMERA ", textures=chain, materials=table("
                  "alpha_mode=[\"blend\", \"mask\", \"blend\", \"blend\"], "
                  "alpha_cutoff=[0, 0.3, 0, 0]))",
     {{"corners", "n 36", SMOOTH}, {"chain", "2 m n 4", EDGES, GPUC_U8}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 12,
     .extra_launches = 5,
     .slack = 1},
    {"render_blended_in_bands_of_several_rows",
     CORNERS "render(table(position=a[:, :3] / 4, color=abs(a[:, 8:]) / 8), "
             "reshape(arange(3 * n), [n, 3]), 2, 14 * m, materials=table(alpha_mode=[\"blend\"]))",
     {{"corners", "n 36", SMOOTH}},
     ONLY(GPUC_F32),
     IMAGES,
     .steps = 12,
     .extra_launches = 5,
     .slack = 1},
    {"render_any_bits",
     "render(table(position=a[:, :3] % 2 - 1, uv=a[:, 2:], color=a), "
     "reshape(arange(3 * n), [n, 3]) * 7 % maximum(n, 1), 11, 7, textures=chain)",
     {{"a", "n 4"}, {"chain", "2 5 9 3", EDGES, GPUC_U8}},
     ONLY(GPUC_F32),
     LENGTHS,
     .steps = 12,
     .extra_launches = 3,
     .slack = 1},
    {"mipmaps",
     "mipmaps(img[:6, :7])",
     {{"img", "m n 4"}},
     ONLY(GPUC_U8),
     IMAGES,
     .steps = 6,
     .slack = 1},
};

FAMILY(render);
