/* Products too small to fill a tile, such as a million of 3 x 3: one work-item for each element. */
kernel void matmul(MATMUL_PARAMS)
{
    BIND_STEP;
    if (get_global_id(0) >= shape.batches * DIM(M_AXIS) * DIM(N_AXIS))
        return;
    const point element = unravel(s, ORIGIN, get_global_id(0), 0, K_AXIS, -1);
    sum_t sum = 0;
    for (point p = element; p.at[K_AXIS] < DIM(K_AXIS); p.at[K_AXIS]++)
        sum = narrow_multiply_add(narrow_left(s, p), narrow_right(s, p), sum);
    narrow_result(s, element, sum);
}
