/* The instructions of compute capability 9.0 that matmul/warpgroups_nvidia.cl uses.
 *
 * NVIDIA's OpenCL compiler targets sm_90, which lacks most of them. So each passes through it as a
 * comment that starts with SM_90A, and steps/matmul_hopper.c then uncovers them in its PTX. */

#define ADDRESS(pointer) "r"((uint)(size_t)(pointer))

#define SYNC_WARP() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")

/* The shuffle shows the compiler that a warp agrees on this, so that what follows from it can be in
 * the uniform registers from which wgmma takes its descriptors. */
INLINE uint warp_number(void)
{
    uint number;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(number) : "r"((uint)ITEM / 32));
    return number;
}

/* An mbarrier. A phase of it ends when `arrivals` have come, and all the bytes that they expect. */
typedef local ulong *signal_t;

INLINE void signal_init(signal_t signal, uint arrivals)
{
    __asm__ volatile(SM_90A "mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async.shared::cta;"
                     :
                     : ADDRESS(signal), "r"(arrivals)
                     : "memory");
}

INLINE void signal_arrive(signal_t signal)
{
    __asm__ volatile(SM_90A "mbarrier.arrive.shared::cta.b64 _, [%0];"
                     :
                     : ADDRESS(signal)
                     : "memory");
}

INLINE void signal_arrive_expecting(signal_t signal, uint bytes)
{
    __asm__ volatile(SM_90A "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :
                     : ADDRESS(signal), "r"(bytes)
                     : "memory");
}

/* Waits for the end of the current phase if its number has this parity, and else not at all. Each
 * try sleeps for a while. A phase that never ends faults the kernel, rather than hang the card. */
#define MOST_TRIES "0x400000"

INLINE void signal_wait(signal_t signal, uint parity)
{
    __asm__ volatile(SM_90A "{ .reg .pred p; .reg .u32 tries; mov.u32 tries, 0; "
                            "again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; "
                            "add.u32 tries, tries, 1; setp.lt.and.u32 p, tries, " MOST_TRIES
                            ", !p; @p bra again; "
                            "setp.eq.u32 p, tries, " MOST_TRIES "; @p trap; }"
                     :
                     : ADDRESS(signal), "r"(parity)
                     : "memory");
}

/* A tensor map tells the copy engine about an array of three axes, the first contiguous, and about
 * the boxes in which it is copied. A box's lines are 128 bytes, and the engine swizzles their runs
 * as wgmma expects. Outside the array it reads zeros. */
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

/* `map` starts as zeros. Its rank is one less than its axes, and swizzle 3 is of 128 bytes. */
INLINE void map_describe(local struct tensor_map *map, global const void *start, uint3 lengths,
                         ulong2 stride_bytes, uint2 box)
{
    __asm__ volatile(SET_LONG("global_address", "%1") SET_WORD("rank", "2")
                     :
                     : ADDRESS(map), "l"((ulong)start)
                     : "memory");
    __asm__ volatile(SET_AXIS("0", "%1", "%4") SET_AXIS("1", "%2", "%5") SET_AXIS("2", "%3", "1")
                     :
                     : ADDRESS(map), "r"(lengths.x), "r"(lengths.y), "r"(lengths.z), "r"(box.x),
                       "r"(box.y)
                     : "memory");
    __asm__ volatile(SET_LONG("global_stride", "0, %1") SET_LONG("global_stride", "1, %2")
                     :
                     : ADDRESS(map), "l"(stride_bytes.x), "l"(stride_bytes.y)
                     : "memory");
    __asm__ volatile(SET_WORD("elemtype", MAP_ELEMENT) SET_WORD("swizzle_mode", "3")
                     :
                     : ADDRESS(map)
                     : "memory");
    __asm__ volatile(SET_WORD("interleave_layout", "0") SET_WORD("fill_mode", "0")
                     :
                     : ADDRESS(map)
                     : "memory");
}

/* The engine reads maps from global memory. A whole warp runs this together. */
INLINE void map_publish(global struct tensor_map *to, local const struct tensor_map *from)
{
    __asm__ volatile(
        SM_90A
        "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned "
        "[%0], [%1], 128;"
        :
        : "l"((ulong)to), ADDRESS(from)
        : "memory");
}

/* Makes the engine forget any map that it has read from there before. */
INLINE void map_acquire(global const struct tensor_map *map)
{
    __asm__ volatile(SM_90A "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
                     :
                     : "l"((ulong)map)
                     : "memory");
}

/* Starts to copy the box whose first corner is `at`. Its bytes count towards `signal`. */
INLINE void box_copy(local void *to, global const struct tensor_map *map, uint3 at, signal_t signal)
{
    __asm__ volatile(
        SM_90A "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes "
               "[%0], [%1, {%2, %3, %4}], [%5];"
        :
        : ADDRESS(to), "l"((ulong)map), "r"(at.x), "r"(at.y), "r"(at.z), ADDRESS(signal)
        : "memory");
}

/* How wgmma finds an operand in local memory: swizzled lines of 128 bytes, in blocks of 8. If the
 * lines lie across k, the next 64 rows or columns are `box_bytes` further on. */
INLINE uint2 operand_descriptor(local const void *start, uint box_bytes)
{
    const uint block_bytes = 8 * 128, swizzle_128 = 1U << 30;
    return (uint2)((uint)(size_t)start / 16 % (1 << 14) | box_bytes / 16 << 16,
                   block_bytes / 16 | swizzle_128);
}

/* The four warps of a warpgroup run the rest together. Products go on in the background, in batches
 * that lie between products_begin and products_end. */
INLINE void products_begin(void)
{
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;" : : : "memory");
}

/* Adds the product of 64 rows and TILE_N columns, each 32 bytes deep. A warp has 16 of the rows,
 * and each 4 sums lie in 8 columns as those of mma.cl do. */
INLINE void product_start(uint2 left, uint2 right, float *sums)
{
    __asm__ volatile(SM_90A WGMMA
                     : WGMMA_SUMS(sums)
                     : "l"(as_ulong(left)), "l"(as_ulong(right))
                     : "memory");
}

/* Waits for every batch but the one that it ends. */
INLINE void products_end(void)
{
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;"
                     :
                     :
                     : "memory");
}

/* Names the sums, so that the compiler does not read them sooner. */
INLINE void products_finish(float *sums)
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" : WGMMA_SUMS(sums) : : "memory");
}
