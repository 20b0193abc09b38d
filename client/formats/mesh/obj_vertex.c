/* Fits the positions and colours that an OBJ file writes to the types that render takes. */
#include <math.h>

#include "formats/mesh/obj.h"

/* Of the mesh's size. Rounding to f32 costs this much some hundreds of sizes from the origin. */
static const double MAX_ROUNDING = 1e-5;

struct obj_bounds {
    double corner[3]; /* the lowest */
    double size, rounding;
};

static struct obj_bounds bound_positions(const struct obj *obj, const double *origin)
{
    const double *numbers = BUFFER_ITEMS(obj->positions, double);
    struct obj_bounds bounds = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = axis; i < BUFFER_COUNT(obj->positions, double); i += 3) {
            double number = numbers[i] - origin[axis];
            if (!isfinite((float)number))
                continue;
            low = fmin(low, numbers[i]);
            high = fmax(high, numbers[i]);
            bounds.rounding = fmax(bounds.rounding, fabs((float)number - number));
        }
        bounds.corner[axis] = low <= high ? low : 0;
        bounds.size = fmax(bounds.size, high - low);
    }
    return bounds;
}

gpuc_status obj_narrow_positions(struct obj *obj, double *origin, struct failure *err)
{
    const struct mesh_options *options = obj->options;
    memcpy(origin, options->origin, sizeof(options->origin));
    struct obj_bounds bounds = bound_positions(obj, origin);
    bool is_too_far = bounds.size > 0 && bounds.rounding > MAX_ROUNDING * bounds.size;
    if (is_too_far && options->may_move_origin)
        memcpy(origin, bounds.corner, sizeof(bounds.corner));
    else if (is_too_far)
        obj_note(
            obj, obj->path,
            "it is %.3g across and so far from the origin that f32 moves its vertices by up to "
            "%.2g; --origin %.15g,%.15g,%.15g keeps its shape",
            bounds.size, bounds.rounding, bounds.corner[0], bounds.corner[1], bounds.corner[2]);
    size_t count = BUFFER_COUNT(obj->positions, double);
    if (!buffer_reserve(&obj->narrow_positions, count * sizeof(float)))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        BUFFER_ITEMS(obj->narrow_positions, float)
    [i] = (float)(BUFFER_ITEMS(obj->positions, double)[i] - origin[i % 3]);
    return GPUC_OK;
}

/* Colours run to 1, which rounding may just pass, or else in whole numbers to 255. */
gpuc_status obj_narrow_colors(struct obj *obj, struct failure *err)
{
    const float *colors = BUFFER_ITEMS(obj->colors, float);
    size_t count = BUFFER_COUNT(obj->colors, float);
    float low = 0, high = 0;
    bool all_whole = true;
    for (size_t i = 0; i < count; i++) {
        low = fminf(low, colors[i]);
        high = fmaxf(high, colors[i]);
        all_whole &= isnan(colors[i]) || colors[i] == rintf(colors[i]);
    }
    bool are_bytes = high >= 2;
    float scale = are_bytes ? 1 : UINT8_MAX;
    if (rintf(low * scale) < 0 || rintf(high * scale) > UINT8_MAX || (are_bytes && !all_whole))
        obj_note(obj, obj->path,
                 "its vertex colours run from %g to %g, and are read as from 0 to %d", low, high,
                 are_bytes ? UINT8_MAX : 1);
    if (!buffer_reserve(&obj->narrow_colors, count))
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        BUFFER_ITEMS(obj->narrow_colors, uint8_t)
    [i] = (uint8_t)lrintf(fmaxf(fminf(colors[i] * scale, UINT8_MAX), 0));
    return GPUC_OK;
}
