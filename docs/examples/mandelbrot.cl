/* Without this a device may fuse a * b + c, and the counts would differ from one to the next. */
#pragma OPENCL FP_CONTRACT OFF

/* Counts the steps from z = 0 while |z|^2 <= 4, up to `limit`. The grid is the shape of `counts`,
 * last axis first. */
kernel void mandelbrot(global int *counts, int limit)
{
    int column = get_global_id(0), width = get_global_size(0);
    int row = get_global_id(1), height = get_global_size(1);
    float2 c = (float2)(-2.0f + column * 2.7f / width, -1.12f + row * 2.24f / height);

    float2 z = 0;
    int steps = 0;
    for (; steps < limit && z.x * z.x + z.y * z.y <= 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    counts[(size_t)row * width + column] = steps;
}
