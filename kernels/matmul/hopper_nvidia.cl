/* The instructions of compute capability 9.0: mbarriers, TMA (the Tensor Memory Accelerator), and
 * wgmma.
 *
 * NVIDIA's OpenCL compiler targets sm_90, which lacks most of them. So each passes through it as a
 * comment that starts with SM_90A, and steps/matmul/matmul_hopper.c then uncovers them in its PTX.
 *
 * Requires from "generated.h", the first three as strings:
 *   SM_90A             the start of such a comment
 *   MAP_ELEMENT        a tensor map's code for the operands' type
 *   WGMMA              the instruction for this program's tile, types and layouts
 *   WGMMA_SUMS(sums)   its output operands: each of the TILE_N / 2 elements of `sums` */
#ifndef MATMUL_HOPPER_NVIDIA_CL
#define MATMUL_HOPPER_NVIDIA_CL

#include "generated.h"
#include "matmul/wgmma_nvidia.cl"

#if !defined(SM_90A) || !defined(MAP_ELEMENT) || !defined(WGMMA) || !defined(WGMMA_SUMS)
#error "define SM_90A, MAP_ELEMENT, WGMMA and WGMMA_SUMS first"
#endif

#define LOCAL_ADDRESS(pointer) "r"((uint)(size_t)(pointer))

#define SYNC_WARP() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")

/* A phase of an mbarrier ends when `arrivals` have come, and all the bytes that they expect. */
typedef local ulong *mbarrier_t;

INLINE void mbarrier_init(mbarrier_t mbarrier, uint arrivals)
{
    __asm__ volatile(SM_90A "mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async.shared::cta;"
                     :
                     : LOCAL_ADDRESS(mbarrier), "r"(arrivals)
                     : "memory");
}

INLINE void mbarrier_arrive(mbarrier_t mbarrier)
{
    __asm__ volatile(SM_90A "mbarrier.arrive.shared::cta.b64 _, [%0];"
                     :
                     : LOCAL_ADDRESS(mbarrier)
                     : "memory");
}

INLINE void mbarrier_arrive_expecting(mbarrier_t mbarrier, uint bytes)
{
    __asm__ volatile(SM_90A "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :
                     : LOCAL_ADDRESS(mbarrier), "r"(bytes)
                     : "memory");
}

#define MOST_TRIES "0x400000"

/* Waits for the end of the current phase if its number has this parity, and else not at all. Each
 * try sleeps for a while. A phase that never ends faults the kernel, rather than hang the card. */
INLINE void mbarrier_wait(mbarrier_t mbarrier, uint parity)
{
    __asm__ volatile(SM_90A "{ .reg .pred p; .reg .u32 tries; mov.u32 tries, 0; "
                            "again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; "
                            "add.u32 tries, tries, 1; setp.lt.and.u32 p, tries, " MOST_TRIES
                            ", !p; @p bra again; "
                            "setp.eq.u32 p, tries, " MOST_TRIES "; @p trap; }"
                     :
                     : LOCAL_ADDRESS(mbarrier), "r"(parity)
                     : "memory");
}

/* A tensor map tells TMA about an array of three axes, the first contiguous, and about
 * the boxes in which it is copied. A box's lines are 128 bytes, and TMA swizzles their 16-byte
 * vectors as wgmma expects. Outside the array it reads zeros. */
struct tensor_map {
    uint words[32];
};

#define SET_WORD(field, value) \
    SM_90A "tensormap.replace.tile." field ".shared::cta.b1024.b32 [%0], " value ";\n"
#define SET_LONG(field, value) \
    SM_90A "tensormap.replace.tile." field ".shared::cta.b1024.b64 [%0], " value ";\n"
#define SET_AXIS(axis, length, box_length)   \
    SET_WORD("global_dim", axis ", " length) \
    SET_WORD("box_dim", axis ", " box_length) SET_WORD("element_stride", axis ", 1")

/* Fills in `map`, which starts as zeros. The `rank` field is one less than the number of axes, and
 * swizzle mode 3 is that of 128 bytes. */
INLINE void tensor_map_describe(local struct tensor_map *map, global const void *start,
                                uint3 lengths, ulong2 stride_bytes, uint2 box)
{
    __asm__ volatile(SET_LONG("global_address", "%1") SET_WORD("rank", "2")
                     :
                     : LOCAL_ADDRESS(map), "l"((ulong)start)
                     : "memory");
    __asm__ volatile(SET_AXIS("0", "%1", "%4") SET_AXIS("1", "%2", "%5") SET_AXIS("2", "%3", "1")
                     :
                     : LOCAL_ADDRESS(map), "r"(lengths.x), "r"(lengths.y), "r"(lengths.z),
                       "r"(box.x), "r"(box.y)
                     : "memory");
    __asm__ volatile(SET_LONG("global_stride", "0, %1") SET_LONG("global_stride", "1, %2")
                     :
                     : LOCAL_ADDRESS(map), "l"(stride_bytes.x), "l"(stride_bytes.y)
                     : "memory");
    __asm__ volatile(SET_WORD("elemtype", MAP_ELEMENT) SET_WORD("swizzle_mode", "3")
                     :
                     : LOCAL_ADDRESS(map)
                     : "memory");
    __asm__ volatile(SET_WORD("interleave_layout", "0") SET_WORD("fill_mode", "0")
                     :
                     : LOCAL_ADDRESS(map)
                     : "memory");
}

/* Copies a map to global memory, from where TMA reads it. A whole warp runs this together. */
INLINE void tensor_map_publish(global struct tensor_map *to, local const struct tensor_map *from)
{
    __asm__ volatile(
        SM_90A
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
        "[%0], [%1], 128;"
        :
        : "l"((ulong)to), LOCAL_ADDRESS(from)
        : "memory");
}

/* Makes TMA forget any map that it has read from there before. */
INLINE void tensor_map_acquire(global const struct tensor_map *map)
{
    __asm__ volatile(SM_90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
                     :
                     : "l"((ulong)map)
                     : "memory");
}

/* Starts to copy the box whose first corner is `at`. Its bytes count towards `mbarrier`. */
INLINE void tma_load(local void *to, global const struct tensor_map *map, uint3 at,
                     mbarrier_t mbarrier)
{
    __asm__ volatile(
        SM_90A "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes "
               "[%0], [%1, {%2, %3, %4}], [%5];"
        :
        : LOCAL_ADDRESS(to), "l"((ulong)map), "r"(at.x), "r"(at.y), "r"(at.z),
          LOCAL_ADDRESS(mbarrier)
        : "memory");
}

/* Starts to add the product of 64 rows and TILE_N columns, each 32 bytes deep. A warp has 16 of the
 * rows, and each 4 sums lie in 8 columns as those of matmul/mma_nvidia.cl do. */
INLINE void wgmma_multiply_add(uint2 left, uint2 right, float *sums)
{
    __asm__ volatile(SM_90A WGMMA
                     : WGMMA_SUMS(sums)
                     : "l"(as_ulong(left)), "l"(as_ulong(right))
                     : "memory");
}

/* Ends a group of products, and waits for all the groups before it. */
INLINE void wgmma_commit(void)
{
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;"
                     :
                     :
                     : "memory");
}

/* The sums are outputs of the wait, so that the compiler does not read them before it. */
INLINE void wgmma_wait_all(float *sums)
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" : WGMMA_SUMS(sums) : : "memory");
}

#endif
