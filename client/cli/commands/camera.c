#include "cli/commands/camera.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_SIDE = 16384,
    MAX_SUPERSAMPLE = 8,
    MAX_FRAMES = 1000000,
};

static const double DEGREE = M_PI / 180;

/* `count` finite numbers with `separator` between them. */
static bool read_numbers(const char *text, char separator, double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char field[64], *end;
        size_t size = strcspn(text, (char[]){separator, '\0'});
        snprintf(field, sizeof(field), "%.*s", (int)size, text);
        numbers[i] = strtod(field, &end);
        if (size == 0 || end != field + size || !isfinite(numbers[i]) ||
            (text[size] == '\0') != (i == count - 1))
            return false;
        text += size + 1;
    }
    return true;
}

/* These leave the value alone if the flag was not given. */
static gpuc_status parse_real(const char *flag, const char *text, double least, double most,
                              double *value, struct failure *err)
{
    if (text && (!read_numbers(text, ',', value, 1) || *value < least || *value > most))
        return FAIL_USAGE(err, "%s takes a number from %g to %g, not '%s'", flag, least, most,
                          text);
    return GPUC_OK;
}

static bool is_count(double number, int most)
{
    return number >= 1 && number <= most && number == floor(number);
}

static gpuc_status parse_count(const char *flag, const char *text, int most, int *value,
                               struct failure *err)
{
    double number = *value;
    if (text && (!read_numbers(text, ',', &number, 1) || !is_count(number, most)))
        return FAIL_USAGE(err, "%s takes a whole number from 1 to %d, not '%s'", flag, most, text);
    *value = (int)number;
    return GPUC_OK;
}

gpuc_status point_parse(const char *flag, const char *text, double *point, struct failure *err)
{
    if (text && !read_numbers(text, ',', point, 3))
        return FAIL_USAGE(err, "%s takes X,Y,Z, not '%s'", flag, text);
    return GPUC_OK;
}

static gpuc_status parse_size(const char *text, struct camera_settings *camera, struct failure *err)
{
    double sides[] = {camera->width, camera->height};
    if (text && (!read_numbers(text, 'x', sides, 2) || !is_count(sides[0], MAX_SIDE) ||
                 !is_count(sides[1], MAX_SIDE)))
        return FAIL_USAGE(err, "--size takes WIDTHxHEIGHT, each from 1 to %d, not '%s'", MAX_SIDE,
                          text);
    camera->width = (int)sides[0];
    camera->height = (int)sides[1];
    camera->supersample = 2 * fmax(sides[0], sides[1]) <= MAX_SIDE ? 2 : 1;
    return GPUC_OK;
}

static gpuc_status parse_background(const char *text, unsigned *bytes, struct failure *err)
{
    if (!text)
        return GPUC_OK;
    const char *digits = text + (*text == '#');
    size_t size = strlen(digits);
    if ((size != 6 && size != 8) || strspn(digits, "0123456789abcdefABCDEF") != size)
        return FAIL_USAGE(err, "--background takes RRGGBB or RRGGBBAA, not '%s'", text);
    bytes[3] = UINT8_MAX;
    for (size_t i = 0; i < size; i += 2)
        bytes[i / 2] = (unsigned)strtoul((char[]){digits[i], digits[i + 1], '\0'}, NULL, 16);
    return GPUC_OK;
}

gpuc_status camera_parse(struct camera_settings *camera, const struct cli_options *options,
                         struct failure *err)
{
    const struct render_options *given = &options->render;
    *camera = (struct camera_settings){.width = 800,
                                       .height = 600,
                                       .n_frames = 1,
                                       .azimuth = 30,
                                       .elevation = 20,
                                       .fov = 35,
                                       .ambient = 0.2,
                                       .has_eye = given->eye,
                                       .has_target = given->target,
                                       .has_light = given->light};
    TRY(parse_size(given->size, camera, err));
    TRY(parse_count("--supersample", given->supersample, MAX_SUPERSAMPLE, &camera->supersample,
                    err));
    TRY(parse_count("--frames", given->frames, MAX_FRAMES, &camera->n_frames, err));
    TRY(parse_real("--azimuth", given->azimuth, -360, 360, &camera->azimuth, err));
    TRY(parse_real("--elevation", given->elevation, -90, 90, &camera->elevation, err));
    TRY(parse_real("--fov", given->fov, 1, 170, &camera->fov, err));
    TRY(parse_real("--ambient", given->ambient, 0, 1, &camera->ambient, err));
    TRY(point_parse("--eye", given->eye, camera->eye, err));
    TRY(point_parse("--target", given->target, camera->target, err));
    TRY(point_parse("--light", given->light, camera->light, err));
    if (given->eye && (given->azimuth || given->elevation))
        return FAIL_USAGE(err, "--eye places the camera, so --azimuth and --elevation cannot");
    return parse_background(given->background, camera->background, err);
}

static double distance(const double *a, const double *b)
{
    return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

/* Gives the radius of a sphere round the finite points, and sets its centre. */
static double bound_points(const gpuc_array *positions, double *centre)
{
    const float *points = positions->data;
    int64_t count = gpuc_array_count(positions);
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (int64_t i = axis; i < count; i += 3) {
            low = isfinite(points[i]) ? fmin(low, points[i]) : low;
            high = isfinite(points[i]) ? fmax(high, points[i]) : high;
        }
        centre[axis] = low <= high ? (low + high) / 2 : 0;
    }
    double radius = 0;
    for (int64_t i = 0; i < count; i += 3) {
        double reach = distance((double[]){points[i], points[i + 1], points[i + 2]}, centre);
        radius = isfinite(reach) ? fmax(radius, reach) : radius;
    }
    return radius > 0 ? radius : 1;
}

static void direction_of(double azimuth, double elevation, double *direction)
{
    direction[0] = cos(elevation) * sin(azimuth);
    direction[1] = sin(elevation);
    direction[2] = cos(elevation) * cos(azimuth);
}

/* By default the light is above the camera's left shoulder. */
static void place_light(const struct camera_settings *camera, struct camera_pose *pose)
{
    double x = pose->eye[0] - pose->target[0], y = pose->eye[1] - pose->target[1],
           z = pose->eye[2] - pose->target[2];
    direction_of(atan2(x, z) - 30 * DEGREE, atan2(y, hypot(x, z)) + 25 * DEGREE, pose->light);
    if (camera->has_light)
        memcpy(pose->light, camera->light, sizeof(camera->light));
}

struct camera_pose camera_place(const struct camera_settings *camera, const struct mesh *mesh)
{
    struct camera_pose pose;
    double radius = bound_points(&mesh->vertices.arrays[0], pose.centre), outwards[3];
    double narrowest =
        atan(tan(camera->fov * DEGREE / 2) * fmin(1, (double)camera->width / camera->height));
    direction_of(camera->azimuth * DEGREE, camera->elevation * DEGREE, outwards);
    for (int axis = 0; axis < 3; axis++) {
        double centre =
            mesh->origin[axis] + pose.centre[axis]; /* in the file, as flags give points */
        pose.target[axis] = camera->has_target ? camera->target[axis] - centre : 0;
        pose.eye[axis] = camera->has_eye
                             ? camera->eye[axis] - centre
                             : pose.target[axis] + outwards[axis] * 1.02 * radius / sin(narrowest);
    }
    /* With --target the mesh may be off-centre, where its depth is less than its distance. */
    double range = distance(pose.eye, (double[]){0, 0, 0});
    pose.near = fmax((range - radius) / (camera->has_target ? 16 : 2), radius / 1000);
    pose.far = 2 * (range + radius);
    place_light(camera, &pose);
    return pose;
}

gpuc_status frame_path(const char *pattern, int frame, char **path, struct failure *err)
{
    const char *percent = strchr(pattern, '%');
    size_t n_digits = percent ? strspn(percent + 1, "0123456789") : 0;
    if (!percent || n_digits > 2 || percent[1 + n_digits] != 'd' || strchr(percent + 1, '%'))
        return FAIL_USAGE(err, "--frames needs -o with one number in it, such as f%%03d.png");
    if (asprintf(path, "%.*s%0*d%s", (int)(percent - pattern), pattern,
                 (int)strtol(percent + 1, NULL, 10), frame, percent + n_digits + 2) < 0) {
        *path = NULL;
        return FAIL_MEMORY(err);
    }
    return GPUC_OK;
}
