/* The program of a rasterize or render step. It draws into a visibility buffer, and shades after.
 *
 * `begin`, `set_up` and `draw_large` (render/draw.cl) find the nearest triangle at each sample, by
 * an atomic minimum of 64-bit keys. A rasterize step then writes out those triangles and their
 * depths (render/ids.cl). A render step shades each sample once, blends translucent triangles over
 * the samples in draw order, and averages them into pixels (render/image.cl). The arithmetic of one
 * sample is in this folder's headers, which the mock shares.
 *
 * Requires from "generated.h", each checked by the file that uses it:
 *   GROUP            the items of a work-group
 *   LANES            the items of a lane group, which share some rows of a triangle; a power of two
 *   STRIP_ROWS       the rows of a strip of a large triangle
 *   SMALL_TRIANGLE   the most samples in the bounding box of a triangle that one item draws
 *   SHADED           whether this is a render step
 *   TRANSLUCENT      whether any material may mask or blend by its alpha
 *   ON_NVIDIA        whether the compiler is NVIDIA's
 *   IN_KERNEL        defined, to tell the headers that they are read as OpenCL C
 *   EACH_INPUT(DO, inputs)
 *                    DO(inputs, number) for each number below SCENE_INPUTS */
#include "generated.h"

#if !defined(SHADED) || !defined(IN_KERNEL)
#error "define SHADED and IN_KERNEL first"
#endif

#include "render/draw.cl"
#if SHADED
#include "render/image.cl"
#else
#include "render/ids.cl"
#endif
