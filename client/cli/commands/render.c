/* render: draws a mesh file. The mesh, its mip chains and its lights are uploaded once, under
 * handles; each frame then sends one angle. */
#include <stdlib.h>

#include "cli/commands/camera.h"
#include "cli/commands/commands.h"
#include "cli/commands/resident_mesh.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"
#include "formats/table.h"

enum {
    N_SPARE_ARGS = 3 /* the lights, the culling and the angle */
};

struct render_command {
    struct cli *cli;
    struct camera_settings camera;
    struct format_options output;
    struct resident_mesh mesh;
    char *pipeline;
};

static gpuc_status build_mipmaps(struct render_command *render, gpuc_arg *texture,
                                 struct failure *err)
{
    gpuc_arg image = gpuc_arg_handle(NULL, texture->as.handle);
    gpuc_request request = {
        .size = sizeof(request), .function = "mipmaps", .args = &image, .n_args = 1};
    gpuc_job *job = NULL;
    gpuc_status status = cli_request(render->cli, &request, &job, err);
    if (status == GPUC_OK) {
        gpuc_release(render->cli->conn, texture->as.handle, NULL);
        texture->as.handle = gpuc_job_take(job, 0);
    }
    gpuc_job_free(job);
    return status;
}

/* The ambient and directional intensities add up to 1 where a surface faces the light. */
static gpuc_status make_lights(struct dataset *table, double ambient, const double *to_light,
                               struct failure *err)
{
    TRY(table_begin(table, 3, err));
    TRY(table_add_strings(table, "kind", (const char *[]){"ambient", "directional"}, 2, err));
    float *intensities = table_add_column(table, "intensity", GPUC_F32, 2, 0);
    float(*directions)[3] = table_add_column(table, "direction", GPUC_F32, 2, 3);
    if (!intensities || !directions)
        return FAIL_MEMORY(err);
    intensities[0] = (float)ambient;
    intensities[1] = (float)(1 - ambient);
    for (int axis = 0; axis < 3; axis++)
        directions[1][axis] = (float)-to_light[axis];
    return GPUC_OK;
}

static gpuc_status add_lights(struct render_command *render, const struct camera_pose *pose,
                              struct failure *err)
{
    struct dataset lights = {0};
    gpuc_status status = make_lights(&lights, render->camera.ambient, pose->light, err);
    if (status == GPUC_OK)
        status = resident_mesh_add(&render->mesh, render->cli, "lights", &lights.value, err);
    dataset_fini(&lights);
    return status;
}

static void write_point(FILE *out, const char *before, const double *point)
{
    fprintf(out, "%s[%.17g, %.17g, %.17g]", before, point[0], point[1], point[2]);
}

static void write_camera(FILE *out, const struct camera_settings *camera,
                         const struct camera_pose *pose)
{
    const double *centre = pose->centre, *eye = pose->eye, *target = pose->target;
    bool is_vertical = eye[0] == target[0] && eye[2] == target[2];
    write_point(out, "  model=rotate(angle, [0, 1, 0]) @ translate(",
                (double[]){-centre[0], -centre[1], -centre[2]});
    write_point(out, "),\n  view=look_at(", eye);
    write_point(out, ", ", target);
    fprintf(out, ", up=%s),\n  projection=perspective(%.17g, %d / %d, %.17g, %.17g),\n",
            is_vertical ? "[0, 0, -1]" : "[0, 1, 0]", camera->fov, camera->width, camera->height,
            pose->near, pose->far);
}

static gpuc_status write_pipeline(struct render_command *render, const struct camera_pose *pose,
                                  struct failure *err)
{
    const struct camera_settings *camera = &render->camera;
    const unsigned *background = camera->background;
    size_t size_bytes;
    FILE *out = open_memstream(&render->pipeline, &size_bytes);
    if (!out)
        return FAIL_MEMORY(err);
    fprintf(out, "render(vertices, triangles, %d, %d, supersample=%d, cull=cull,\n", camera->width,
            camera->height, camera->supersample);
    write_camera(out, camera, pose);
    fprintf(out, "  background=array([%u, %u, %u, %u], dtype=u8),\n", background[0], background[1],
            background[2], background[3]);
    fputs("  materials=materials, lights=lights, textures=[", out);
    for (size_t i = 0; i < render->mesh.host.n_textures; i++)
        fprintf(out, "%stexture%zu", i ? ", " : "", i);
    fputs("])", out);
    return fclose(out) == 0 ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_status set_scene(struct render_command *render, struct failure *err)
{
    struct resident_mesh *mesh = &render->mesh;
    struct mesh_options options = {render->cli->options->render.texture, .may_move_origin = true};
    TRY(resident_mesh_load(mesh, render->cli, render->cli->options->operands.items[0], options,
                           N_SPARE_ARGS, err));
    for (size_t i = mesh->n_parts - mesh->host.n_textures; i < mesh->n_parts; i++)
        TRY(build_mipmaps(render, &mesh->parts[i], err));
    struct camera_pose pose = camera_place(&render->camera, &mesh->host);
    TRY(add_lights(render, &pose, err));
    return write_pipeline(render, &pose, err);
}

static gpuc_status shoot(struct render_command *render, int frame, const char *path,
                         struct failure *err)
{
    gpuc_arg *args = render->mesh.parts;
    size_t n_args = render->mesh.n_parts;
    args[n_args++] = gpuc_arg_string("cull", render->cli->options->render.cull ? "back" : "none");
    args[n_args++] = gpuc_arg_float("angle", 360.0 * frame / render->camera.n_frames);
    gpuc_request request = {
        .size = sizeof(request), .text = render->pipeline, .args = args, .n_args = n_args};
    gpuc_job *job = NULL;
    gpuc_value *image = NULL;
    gpuc_status status = cli_request(render->cli, &request, &job, err);
    if (status == GPUC_OK)
        status = gpuc_job_download(job, 0, NULL, &image, &err->library);
    if (status == GPUC_OK)
        status = format_write(path, &render->output, image, err);
    gpuc_value_free(image);
    gpuc_job_free(job);
    return status;
}

static gpuc_status shoot_turntable(struct render_command *render, const char *pattern,
                                   struct failure *err)
{
    gpuc_status status = GPUC_OK;
    for (int frame = 0; status == GPUC_OK && frame < render->camera.n_frames; frame++) {
        char *path = NULL;
        status = interrupted ? FAIL(err, GPUC_E_CANCELLED, "interrupted")
                             : frame_path(pattern, frame, &path, err);
        if (status == GPUC_OK)
            status = shoot(render, frame, path, err);
        free(path);
    }
    return status;
}

/* Finds what is wrong with the output before any work is done. */
static gpuc_status check_output(struct render_command *render, const char *path,
                                struct failure *err)
{
    const struct cli_options *options = render->cli->options;
    if (strcmp(path, "-") == 0 && (render->cli->to_terminal || options->json))
        return FAIL_USAGE(err, "render needs -o FILE");
    if (!render->output.format && !strchr(path, '.'))
        render->output.format = "png";
    if (options->render.frames) {
        char *first = NULL;
        TRY(frame_path(path, 0, &first, err));
        free(first);
    }
    return format_check_output(path, &render->output, err);
}

static gpuc_status make_film(struct render_command *render, struct failure *err)
{
    const struct cli_options *options = render->cli->options;
    const char *path = options->output ? options->output : "-";
    TRY(camera_parse(&render->camera, options, err));
    TRY(check_output(render, path, err));
    TRY(set_scene(render, err));
    TRY(options->render.frames ? shoot_turntable(render, path, err) : shoot(render, 0, path, err));
    if (options->json) {
        json_open(NULL, '{');
        json_unsigned("width", (uint64_t)render->camera.width);
        json_unsigned("height", (uint64_t)render->camera.height);
        json_unsigned("frames", (uint64_t)render->camera.n_frames);
        json_unsigned("triangles", (uint64_t)render->mesh.host.triangles.arrays[0].shape[0]);
        json_close('}');
    }
    return GPUC_OK;
}

gpuc_status command_render(struct cli *cli, struct failure *err)
{
    struct render_command render = {.cli = cli, .output = cli->options->file};
    gpuc_status status = make_film(&render, err);
    free(render.pipeline);
    resident_mesh_fini(&render.mesh, cli);
    return status;
}
