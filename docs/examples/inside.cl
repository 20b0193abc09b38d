/* Marks the points that lie within `radius` of the origin. */
kernel void inside(global uchar *hits, global const float *x, global const float *y, float radius)
{
    size_t i = get_global_id(0);
    hits[i] = x[i] * x[i] + y[i] * y[i] <= radius * radius;
}
