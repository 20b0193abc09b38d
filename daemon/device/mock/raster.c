/* The plainest rasterizer: each triangle in turn, at each sample of its box, against a depth
 * buffer. The arithmetic of one sample is that of the kernels, from kernels/render/. */
#include "device/mock/raster.h"

#include "kernels/render/coverage.h"
#include "kernels/render/shading.h"
#include "ops/scene.h"

struct mock_canvas {
    struct scene scene;
    int *ids;
    float *depths;
    struct vec4 *colors;
};

static void *slot_data(const struct mock_interpreter *in, int slot)
{
    return in->slots[slot].data +
           in->slots[slot].offset * (int64_t)type_size(in->step->slots[slot].type);
}

static struct scene scene_of(const struct mock_interpreter *in)
{
    struct scene scene = {in->step->params.scene};
    for (int input = 0; input < SCENE_INPUTS; input++) {
        int slot = step_scene_input(in->step, input);
        scene.inputs[input] = slot == NO_SLOT ? NULL : slot_data(in, slot);
    }
    return scene;
}

static int sample_count(const struct scene *scene)
{
    return scene->settings.width * scene->settings.height;
}

static void draw_sample(struct mock_canvas *canvas, int id, int x, int y, float depth)
{
    const struct scene *scene = &canvas->scene;
    enum alpha_mode mode = scene_alpha_mode(scene, id);
    int sample = y * scene->settings.width + x;
    if (depth > canvas->depths[sample] ||
        (mode == ALPHA_MASK && !passes_alpha_test(scene, id, x, y)))
        return;
    if (canvas->colors) {
        canvas->colors[sample] = sample_over(sample_shade(scene, id, x, y), canvas->colors[sample]);
    } else {
        canvas->ids[sample] = id;
        canvas->depths[sample] = depth;
    }
}

static void draw_triangle(struct mock_canvas *canvas, int id)
{
    struct outline outline;
    struct fan_piece piece;
    outline_init(&outline, &canvas->scene, id);
    struct box box = outline_box(&outline, &canvas->scene);
    for (int last = 2; last < outline.count; last++) {
        if (!piece_init(&piece, &outline, last, canvas->scene.settings.cull))
            continue;
        for (int y = box.first_y; y <= box.last_y; y++)
            for (int x = box.first_x; x <= box.last_x; x++)
                if (piece_covers(&piece, x, y))
                    draw_sample(canvas, id, x, y, piece_depth(&piece, x, y));
    }
}

/* Draws the opaque triangles if there are no colours, and the blended ones if there are. */
static void draw_triangles(struct mock_canvas *canvas)
{
    for (int id = 0; id < canvas->scene.settings.n_triangles; id++)
        if ((scene_alpha_mode(&canvas->scene, id) == ALPHA_BLEND) == (canvas->colors != NULL))
            draw_triangle(canvas, id);
}

static void find_nearest(struct mock_canvas *canvas)
{
    for (int sample = 0; sample < sample_count(&canvas->scene); sample++) {
        canvas->ids[sample] = -1;
        canvas->depths[sample] = 1;
    }
    draw_triangles(canvas);
}

enum status mock_rasterize(struct mock_interpreter *in)
{
    struct mock_canvas canvas = {scene_of(in), slot_data(in, step_scene_output(in->step, 0)),
                                 slot_data(in, step_scene_output(in->step, 1))};
    canvas.scene.clip = canvas.scene.inputs[SCENE_POSITIONS];
    find_nearest(&canvas);
    return OK;
}

static enum status begin_frame(struct scene *scene, struct mock_interpreter *in)
{
    struct frame *frame = interpreter_alloc(in, 1, sizeof(*frame));
    struct vec4 *clip = interpreter_alloc(in, scene->settings.n_vertices, sizeof(*clip));
    TRY(in->status);
    for (int part = 0; part < BYTE_LEVELS; part++)
        frame_fill(frame, scene, part);
    for (int vertex = 0; vertex < scene->settings.n_vertices; vertex++)
        clip[vertex] = scene_project(scene, vertex);
    scene->frame = frame;
    scene->clip = clip;
    return OK;
}

static void write_image(const struct mock_canvas *canvas, struct pixel *image)
{
    const struct scene_settings *settings = &canvas->scene.settings;
    int side = settings->supersample;
    for (int top = 0; top < settings->height; top += side) {
        for (int left = 0; left < settings->width; left += side) {
            struct vec4 sum = {0};
            for (int y = top; y < top + side; y++)
                for (int x = left; x < left + side; x++)
                    sum = vec4_add(sum, canvas->colors[y * settings->width + x]);
            *image++ = pixel_of(&canvas->scene, sum);
        }
    }
}

enum status mock_render(struct mock_interpreter *in)
{
    struct mock_canvas canvas = {scene_of(in)};
    int count = sample_count(&canvas.scene), width = canvas.scene.settings.width;
    struct vec4 *colors = interpreter_alloc(in, count, sizeof(*colors));
    canvas.ids = interpreter_alloc(in, count, sizeof(*canvas.ids));
    canvas.depths = interpreter_alloc(in, count, sizeof(*canvas.depths));
    TRY(begin_frame(&canvas.scene, in));

    find_nearest(&canvas);
    for (int i = 0; i < count; i++)
        colors[i] = sample_shade(&canvas.scene, canvas.ids[i], i % width, i / width);
    canvas.colors = colors;
    draw_triangles(&canvas);
    write_image(&canvas, slot_data(in, step_scene_output(in->step, 0)));
    return OK;
}
