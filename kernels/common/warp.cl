/* Defines WARP and warp_exchange() where a work-group is made of NVIDIA's warps and inline PTX is
 * allowed. Code that has a faster way for warps tests `#ifdef WARP`.
 *
 * Requires GROUP, the items of a work-group, and PTX_CAPABILITY. */
#ifndef COMMON_WARP_CL
#define COMMON_WARP_CL

#if !defined(GROUP) || !defined(PTX_CAPABILITY)
#error "define GROUP and PTX_CAPABILITY first"
#endif

#if GROUP >= 32 && PTX_CAPABILITY >= 30
#include "common/warp_nvidia.cl"
#endif

#endif
