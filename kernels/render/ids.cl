/* The last kernel of a rasterize step, which unpacks the depth buffer's keys. */
#ifndef RENDER_IDS_CL
#define RENDER_IDS_CL

#include "render/bind.cl"

KERNEL(GROUP)
write_ids(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
          global int *restrict ids, global float *restrict depths)
{
    FOR_SHARE (sample, settings.width * settings.height) {
        ids[sample] = key_id(nearest[sample]);
        depths[sample] = key_depth(nearest[sample]);
    }
}

#endif
