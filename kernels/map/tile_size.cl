/* The room that one input's part of a tile takes in local memory, in elements of type `element`.
 *
 * Requires VECTOR_WIDTH and TILE_VECTORS. */
#ifndef MAP_TILE_SIZE_CL
#define MAP_TILE_SIZE_CL

#include "common/preamble.cl"

#if !defined(VECTOR_WIDTH) || !defined(TILE_VECTORS)
#error "define VECTOR_WIDTH and TILE_VECTORS first"
#endif

#if SERIAL
#define TILE_ROOM(element) (VECTOR_WIDTH * VECTOR_WIDTH)
#else
/* TILE_GAP is the padding after each block of tile.cl. */
#define TILE_GAP(element) ((3 + (int)sizeof(element)) / (int)sizeof(element))
#define TILE_ROOM(element) (TILE_VECTORS * VECTOR_WIDTH + TILE_VECTORS / 2 * TILE_GAP(element))
#endif

#endif
