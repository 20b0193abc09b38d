/* The geometry that an OBJ file leaves to its reader: triangles for its polygons, and normals. */
#include <math.h>
#include <stdlib.h>

#include "formats/mesh/obj.h"

enum {
    MAX_CLIPPED_CORNERS = 1024 /* the search for ears is cubic at worst, so larger ones get a fan */
};

/* A corner is smooth if its face is within 45 degrees of the mean; a cube's is not. */
static const double SMOOTH_COSINE = 0.7071;

struct obj_vector {
    double x, y, z;
};

static struct obj_vector between(const struct obj *obj, struct obj_corner from,
                                 struct obj_corner to)
{
    const double *a = BUFFER_ITEMS(obj->positions, double) + 3 * (size_t)from.position;
    const double *b = BUFFER_ITEMS(obj->positions, double) + 3 * (size_t)to.position;
    return (struct obj_vector){b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

static struct obj_vector add(struct obj_vector a, struct obj_vector b)
{
    return (struct obj_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static double dot(struct obj_vector a, struct obj_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Zero if it has no direction. */
static struct obj_vector unit(struct obj_vector a)
{
    double length = sqrt(dot(a, a));
    if (length == 0 || !isfinite(length))
        return (struct obj_vector){0};
    return (struct obj_vector){a.x / length, a.y / length, a.z / length};
}

/* The normal of a triangle, twice as long as its area. */
static struct obj_vector area_of(const struct obj *obj, struct obj_corner a, struct obj_corner b,
                                 struct obj_corner c)
{
    struct obj_vector p = between(obj, a, b), q = between(obj, a, c);
    return (struct obj_vector){p.y * q.z - p.z * q.y, p.z * q.x - p.x * q.z, p.x * q.y - p.y * q.x};
}

struct obj_polygon {
    const struct obj *obj;
    struct obj_corner *corners;
    size_t count;
    struct obj_vector normal;
};

static double turn(const struct obj_polygon *polygon, struct obj_corner a, struct obj_corner b,
                   struct obj_corner c)
{
    return dot(area_of(polygon->obj, a, b, c), polygon->normal);
}

/* Whether corner `tip`, which is not the first, is convex with no other corner in its triangle. */
static bool is_ear(const struct obj_polygon *polygon, size_t tip)
{
    const struct obj_corner *corners = polygon->corners;
    struct obj_corner a = corners[tip - 1], b = corners[tip],
                      c = corners[(tip + 1) % polygon->count];
    if (turn(polygon, a, b, c) <= 0)
        return false;
    for (const struct obj_corner *other = corners; other < corners + polygon->count; other++)
        if (turn(polygon, a, b, *other) > 0 && turn(polygon, b, c, *other) > 0 &&
            turn(polygon, c, a, *other) >= 0)
            return false;
    return true;
}

/* The second corner if there is none, as in a polygon that crosses itself. */
static size_t find_ear(const struct obj_polygon *polygon)
{
    for (size_t tip = 1; tip < polygon->count; tip++)
        if (is_ear(polygon, tip))
            return tip;
    return 1;
}

static gpuc_status add_triangle(struct obj *obj, struct obj_corner a, struct obj_corner b,
                                struct obj_corner c, struct failure *err)
{
    const struct obj_corner triangle[] = {a, b, c};
    return buffer_append(&obj->corners, triangle, sizeof(triangle)) ? GPUC_OK : FAIL_MEMORY(err);
}

gpuc_status obj_triangulate(struct obj *obj, struct failure *err)
{
    struct obj_corner *corners = BUFFER_ITEMS(obj->polygon, struct obj_corner);
    struct obj_polygon polygon = {obj, corners, BUFFER_COUNT(obj->polygon, struct obj_corner)};
    for (size_t i = 2; i < polygon.count; i++)
        polygon.normal = add(polygon.normal, area_of(obj, corners[0], corners[i - 1], corners[i]));
    for (; polygon.count > 3 && polygon.count <= MAX_CLIPPED_CORNERS; polygon.count--) {
        size_t tip = find_ear(&polygon);
        TRY(add_triangle(obj, corners[tip - 1], corners[tip], corners[(tip + 1) % polygon.count],
                         err));
        memmove(corners + tip, corners + tip + 1, (polygon.count - tip - 1) * sizeof(*corners));
    }
    for (size_t i = 2; i < polygon.count; i++)
        TRY(add_triangle(obj, corners[0], corners[i - 1], corners[i], err));
    return GPUC_OK;
}

/* The faces round a position, and the normal made from them once a corner has used it. */
struct normal_sum {
    struct obj_vector sum;
    int32_t normal;
};

/* Makes `*index` the number of a new normal, unless it has one already. */
static gpuc_status keep_normal(struct obj *obj, struct obj_vector normal, int32_t *index,
                               struct failure *err)
{
    if (*index != NO_INDEX)
        return GPUC_OK;
    struct obj_point point = {(float)normal.x, (float)normal.y, (float)normal.z};
    *index = (int32_t)BUFFER_COUNT(obj->normals, struct obj_point);
    return buffer_append(&obj->normals, &point, sizeof(point)) ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_status fill_triangle(struct obj *obj, struct obj_corner *triangle,
                                 struct normal_sum *smoothings, struct failure *err)
{
    struct obj_vector face = unit(area_of(obj, triangle[0], triangle[1], triangle[2]));
    int32_t flat = NO_INDEX;
    for (struct obj_corner *corner = triangle; corner < triangle + 3; corner++) {
        if (corner->normal != NO_INDEX)
            continue;
        struct normal_sum *smoothing = &smoothings[corner->position];
        struct obj_vector mean = unit(smoothing->sum);
        bool smooth = dot(mean, face) >= SMOOTH_COSINE;
        int32_t *index = smooth ? &smoothing->normal : &flat;
        TRY(keep_normal(obj, smooth ? mean : face, index, err));
        corner->normal = *index;
    }
    return GPUC_OK;
}

/* Weighs the face by its angle at each corner, so that the triangulation makes no difference. */
static void spread_face(const struct obj *obj, const struct obj_corner *triangle,
                        struct normal_sum *smoothings)
{
    struct obj_vector area = area_of(obj, triangle[0], triangle[1], triangle[2]), face = unit(area);
    for (int i = 0; i < 3 && dot(face, face) > 0; i++) {
        struct obj_vector next = between(obj, triangle[i], triangle[(i + 1) % 3]);
        struct obj_vector previous = between(obj, triangle[i], triangle[(i + 2) % 3]);
        double angle = atan2(dot(area, face), dot(next, previous));
        struct obj_vector *sum = &smoothings[triangle[i].position].sum;
        *sum = add(*sum, (struct obj_vector){face.x * angle, face.y * angle, face.z * angle});
    }
}

gpuc_status obj_add_normals(struct obj *obj, struct failure *err)
{
    size_t n_positions = BUFFER_COUNT(obj->positions, double[3]);
    size_t n_corners = BUFFER_COUNT(obj->corners, struct obj_corner);
    struct obj_corner *corners = BUFFER_ITEMS(obj->corners, struct obj_corner);
    struct normal_sum *smoothings = calloc(n_positions + 1, sizeof(*smoothings));
    if (!smoothings)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < n_positions; i++)
        smoothings[i].normal = NO_INDEX;
    for (size_t i = 0; i < n_corners; i += 3)
        spread_face(obj, corners + i, smoothings);
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; status == GPUC_OK && i < n_corners; i += 3)
        status = fill_triangle(obj, corners + i, smoothings, err);
    free(smoothings);
    return status;
}
