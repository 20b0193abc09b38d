/* What the flags of `render` ask for: the picture's size, the camera, the light and the files. */
#pragma once

#include "cli/options.h"
#include "formats/mesh/mesh.h"

struct camera_settings {
    int width, height, supersample, n_frames;
    double azimuth, elevation, fov; /* in degrees */
    bool has_eye, has_target, has_light;
    double eye[3], target[3];
    double light[3]; /* towards it */
    double ambient;
    unsigned background[4]; /* sRGB bytes */
};

/* Where a camera stands to see a mesh. Its points count from the mesh's centre. */
struct camera_pose {
    double centre[3], eye[3], target[3], light[3];
    double near, far;
};

/* Leaves `point` alone if `text`, the flag's value, is NULL. */
gpuc_status point_parse(const char *flag, const char *text, double *point, struct failure *err);
gpuc_status camera_parse(struct camera_settings *camera, const struct cli_options *options,
                         struct failure *err);
/* Places the camera so that all of the mesh stays in view as it rotates. */
struct camera_pose camera_place(const struct camera_settings *camera, const struct mesh *mesh);
/* `pattern` with its %d or %03d replaced by the frame's number. The caller frees the path. */
gpuc_status frame_path(const char *pattern, int frame, char **path, struct failure *err);
