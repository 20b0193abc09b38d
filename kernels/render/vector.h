/* Small vectors and matrices, from operations that every device rounds alike.
 *
 * An OpenCL program defines IN_KERNEL. Without it this file gives C what the headers of this folder
 * need of OpenCL C. */
#ifndef RENDER_VECTOR_H
#define RENDER_VECTOR_H

#include "kernels/render/layout.h"

#ifdef IN_KERNEL
#include "common/preamble.cl"
#define GLOBAL global
#else
#include <stdbool.h>
#include <tgmath.h>
#define GLOBAL
#define UNROLLED
#define INLINE static inline
#endif

INLINE int lesser(int a, int b)
{
    return a < b ? a : b;
}

INLINE int greater(int a, int b)
{
    return a > b ? a : b;
}

/* Clamps to 0..1. NaN and -0.0 give 0. */
INLINE float saturated(float x)
{
    return x > 0 ? (x < 1 ? x : 1) : 0;
}

INLINE struct vec3 vec3_at(GLOBAL const float *rows, long row)
{
    return (struct vec3){rows[3 * row], rows[3 * row + 1], rows[3 * row + 2]};
}

INLINE struct vec3 vec3_of(struct vec4 a)
{
    return (struct vec3){a.x, a.y, a.z};
}

INLINE struct vec3 vec3_add(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE struct vec3 vec3_subtract(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE struct vec3 vec3_multiply(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

INLINE struct vec3 vec3_scale(struct vec3 a, float by)
{
    return (struct vec3){a.x * by, a.y * by, a.z * by};
}

INLINE float vec3_dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE struct vec3 vec3_cross(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

INLINE float vec3_largest(struct vec3 a)
{
    return fmax(fmax(fabs(a.x), fabs(a.y)), fabs(a.z));
}

/* Zero stays zero. Scales first, since the square of a small face's normal would underflow. */
INLINE struct vec3 vec3_unit(struct vec3 a)
{
    const float largest = vec3_largest(a);
    a = vec3_scale(a, largest < 0x1p-40F ? 0x1p80F : largest > 0x1p40F ? 0x1p-80F : 1);
    const float square = vec3_dot(a, a);
    return vec3_scale(a, square > 0 ? 1 / sqrt(square) : 0);
}

INLINE struct vec3 vec3_combine(struct vec3 weights, struct vec3 a, struct vec3 b, struct vec3 c)
{
    return vec3_add(vec3_add(vec3_scale(a, weights.x), vec3_scale(b, weights.y)),
                    vec3_scale(c, weights.z));
}

INLINE struct vec4 vec4_add(struct vec4 a, struct vec4 b)
{
    return (struct vec4){a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

INLINE struct vec4 vec4_multiply(struct vec4 a, struct vec4 b)
{
    return (struct vec4){a.x * b.x, a.y * b.y, a.z * b.z, a.w * b.w};
}

INLINE struct vec4 vec4_scale(struct vec4 a, float by)
{
    return (struct vec4){a.x * by, a.y * by, a.z * by, a.w * by};
}

/* Exactly `a` where the two are equal. */
INLINE struct vec4 vec4_mix(struct vec4 a, struct vec4 b, float share)
{
    return vec4_add(a, vec4_scale(vec4_add(b, vec4_scale(a, -1)), share));
}

INLINE float vec4_dot(struct vec4 a, struct vec4 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

struct matrix {
    struct vec4 x, y, z, w; /* the rows */
};

/* The identity if there is none. */
INLINE struct matrix matrix_at(GLOBAL const struct matrix *matrix)
{
    if (matrix)
        return *matrix;
    return (struct matrix){{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}};
}

INLINE struct vec4 matrix_apply(struct matrix m, struct vec4 a)
{
    return (struct vec4){vec4_dot(m.x, a), vec4_dot(m.y, a), vec4_dot(m.z, a), vec4_dot(m.w, a)};
}

/* The rows of the inverse transpose of a matrix's linear part, times its determinant. */
struct cofactors {
    struct vec3 x, y, z;
};

INLINE struct cofactors matrix_cofactors(struct matrix m)
{
    const struct vec3 x = vec3_of(m.x), y = vec3_of(m.y), z = vec3_of(m.z);
    return (struct cofactors){vec3_cross(y, z), vec3_cross(z, x), vec3_cross(x, y)};
}

INLINE struct vec3 cofactors_apply(struct cofactors m, struct vec3 a)
{
    return (struct vec3){vec3_dot(m.x, a), vec3_dot(m.y, a), vec3_dot(m.z, a)};
}

#endif
