/* A kernel that is held to the register limit in its program's options. NVIDIA's compiler ignores
 * that limit for one that states its work-group size, and then either takes so many registers that
 * few work-groups run at once, or so few that it puts loads off until they are needed. */
#ifdef WARP
#define CAPPED_KERNEL(items) kernel void
#else
#define CAPPED_KERNEL(items) KERNEL(items)
#endif
