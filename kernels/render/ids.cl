/* The last kernel of a rasterize step. */
KERNEL(GROUP) write_ids(SCENE_PARAMS, global int *restrict ids, global float *restrict depths)
{
    FOR_SHARE (sample, settings.width * settings.height) {
        ids[sample] = key_id(nearest[sample]);
        depths[sample] = key_depth(nearest[sample]);
    }
}
