/* What the flags of `render` ask for: the picture's size, the camera, the light and the files. */
#pragma once

#include "cli/options.h"

struct shot {
    int width, height, supersample, n_frames;
    double azimuth, elevation, fov; /* in degrees */
    bool has_eye, has_target, has_light;
    double eye[3], target[3];
    double light[3]; /* towards it */
    double ambient;
    unsigned background[4]; /* sRGB bytes */
};

/* Where a camera stands to see a mesh. Its points count from the mesh's centre. */
struct framing {
    double centre[3], eye[3], target[3], light[3];
    double near, far;
};

gpuc_status shot_parse(struct shot *shot, const struct options *options, struct failure *err);
/* So that the whole of `positions`, an f32[n, 3], stays in the picture as it turns. */
struct framing shot_frame(const struct shot *shot, const gpuc_array *positions);
/* `pattern` with its %d or %03d replaced by the frame's number. The caller frees the path. */
gpuc_status frame_path(const char *pattern, int frame, char **path, struct failure *err);
