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

struct film {
    struct cli *cli;
    struct shot shot;
    struct format_options output;
    struct resident_mesh mesh;
    char *pipeline;
};

static gpuc_status build_mipmaps(struct film *film, gpuc_arg *texture, struct failure *err)
{
    gpuc_arg image = gpuc_arg_handle(NULL, texture->as.handle);
    gpuc_request request = {
        .size = sizeof(request), .function = "mipmaps", .args = &image, .n_args = 1};
    gpuc_job *job = NULL;
    gpuc_status status = cli_request(film->cli, &request, &job, err);
    if (status == GPUC_OK) {
        gpuc_release(film->cli->conn, texture->as.handle, NULL);
        texture->as.handle = gpuc_job_take(job, 0);
    }
    gpuc_job_free(job);
    return status;
}

/* The two add up to 1 where a surface faces the light. */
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

static gpuc_status add_lights(struct film *film, const struct framing *framing, struct failure *err)
{
    struct dataset lights = {0};
    gpuc_status status = make_lights(&lights, film->shot.ambient, framing->light, err);
    if (status == GPUC_OK)
        status = resident_mesh_add(&film->mesh, film->cli, "lights", &lights.value, err);
    dataset_fini(&lights);
    return status;
}

static void write_point(FILE *out, const char *before, const double *point)
{
    fprintf(out, "%s[%.17g, %.17g, %.17g]", before, point[0], point[1], point[2]);
}

static void write_camera(FILE *out, const struct shot *shot, const struct framing *framing)
{
    const double *centre = framing->centre, *eye = framing->eye, *target = framing->target;
    bool is_vertical = eye[0] == target[0] && eye[2] == target[2];
    write_point(out, "  model=rotate(angle, [0, 1, 0]) @ translate(",
                (double[]){-centre[0], -centre[1], -centre[2]});
    write_point(out, "),\n  view=look_at(", eye);
    write_point(out, ", ", target);
    fprintf(out, ", up=%s),\n  projection=perspective(%.17g, %d / %d, %.17g, %.17g),\n",
            is_vertical ? "[0, 0, -1]" : "[0, 1, 0]", shot->fov, shot->width, shot->height,
            framing->near, framing->far);
}

static gpuc_status write_pipeline(struct film *film, const struct framing *framing,
                                  struct failure *err)
{
    const struct shot *shot = &film->shot;
    const unsigned *background = shot->background;
    size_t size_bytes;
    FILE *out = open_memstream(&film->pipeline, &size_bytes);
    if (!out)
        return FAIL_MEMORY(err);
    fprintf(out, "render(vertices, triangles, %d, %d, supersample=%d, cull=cull,\n", shot->width,
            shot->height, shot->supersample);
    write_camera(out, shot, framing);
    fprintf(out, "  background=array([%u, %u, %u, %u], dtype=u8),\n", background[0], background[1],
            background[2], background[3]);
    fputs("  materials=materials, lights=lights, textures=[", out);
    for (size_t i = 0; i < film->mesh.host.n_textures; i++)
        fprintf(out, "%stexture%zu", i ? ", " : "", i);
    fputs("])", out);
    return fclose(out) == 0 ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_status set_scene(struct film *film, struct failure *err)
{
    struct resident_mesh *mesh = &film->mesh;
    TRY(resident_mesh_load(mesh, film->cli, film->cli->options->operands.items[0], N_SPARE_ARGS,
                           err));
    for (size_t i = mesh->n_parts - mesh->host.n_textures; i < mesh->n_parts; i++)
        TRY(build_mipmaps(film, &mesh->parts[i], err));
    struct framing framing = shot_frame(&film->shot, &mesh->host.vertices.arrays[0]);
    TRY(add_lights(film, &framing, err));
    return write_pipeline(film, &framing, err);
}

static gpuc_status shoot(struct film *film, int frame, const char *path, struct failure *err)
{
    gpuc_arg *args = film->mesh.parts;
    size_t n_args = film->mesh.n_parts;
    args[n_args++] = gpuc_arg_string("cull", film->cli->options->render.cull ? "back" : "none");
    args[n_args++] = gpuc_arg_float("angle", 360.0 * frame / film->shot.n_frames);
    gpuc_request request = {
        .size = sizeof(request), .text = film->pipeline, .args = args, .n_args = n_args};
    gpuc_job *job = NULL;
    gpuc_value *image = NULL;
    gpuc_status status = cli_request(film->cli, &request, &job, err);
    if (status == GPUC_OK)
        status = gpuc_job_download(job, 0, NULL, &image, &err->library);
    if (status == GPUC_OK)
        status = format_write(path, &film->output, image, err);
    gpuc_value_free(image);
    gpuc_job_free(job);
    return status;
}

static gpuc_status shoot_turntable(struct film *film, const char *pattern, struct failure *err)
{
    gpuc_status status = GPUC_OK;
    for (int frame = 0; status == GPUC_OK && frame < film->shot.n_frames; frame++) {
        char *path = NULL;
        status = interrupted ? FAIL(err, GPUC_E_CANCELLED, "interrupted")
                             : frame_path(pattern, frame, &path, err);
        if (status == GPUC_OK)
            status = shoot(film, frame, path, err);
        free(path);
    }
    return status;
}

/* Finds what is wrong with the output before any work is done. */
static gpuc_status check_output(struct film *film, const char *path, struct failure *err)
{
    const struct options *options = film->cli->options;
    if (strcmp(path, "-") == 0 && (film->cli->to_terminal || options->json))
        return FAIL_USAGE(err, "render needs -o FILE");
    if (!film->output.format && !strchr(path, '.'))
        film->output.format = "png";
    if (options->render.frames) {
        char *first = NULL;
        TRY(frame_path(path, 0, &first, err));
        free(first);
    }
    return format_check_output(path, &film->output, err);
}

static gpuc_status make_film(struct film *film, struct failure *err)
{
    const struct options *options = film->cli->options;
    const char *path = options->output ? options->output : "-";
    TRY(shot_parse(&film->shot, options, err));
    TRY(check_output(film, path, err));
    TRY(set_scene(film, err));
    TRY(options->render.frames ? shoot_turntable(film, path, err) : shoot(film, 0, path, err));
    if (options->json) {
        json_open(NULL, '{');
        json_unsigned("width", (uint64_t)film->shot.width);
        json_unsigned("height", (uint64_t)film->shot.height);
        json_unsigned("frames", (uint64_t)film->shot.n_frames);
        json_unsigned("triangles", (uint64_t)film->mesh.host.triangles.arrays[0].shape[0]);
        json_close('}');
    }
    return GPUC_OK;
}

gpuc_status command_render(struct cli *cli, struct failure *err)
{
    struct film film = {.cli = cli, .output = cli->options->file};
    gpuc_status status = make_film(&film, err);
    free(film.pipeline);
    resident_mesh_fini(&film.mesh, cli);
    return status;
}
