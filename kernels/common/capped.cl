/* CAPPED_KERNEL begins a kernel that obeys the register limit in its program's options
 * (steps/capped.h). NVIDIA's compiler ignores that limit for a kernel that states its work-group
 * size. It then either takes so many registers that few work-groups run at once, or so few that
 * it delays loads until their results are needed. */
#ifndef COMMON_CAPPED_CL
#define COMMON_CAPPED_CL

#include "common/preamble.cl"
#include "common/warp.cl"

#ifdef WARP
#define CAPPED_KERNEL(items) kernel void
#else
#define CAPPED_KERNEL(items) KERNEL(items)
#endif

#endif
