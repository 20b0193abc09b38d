#include "layout.h"

#include <stdlib.h>
#include <string.h>

gpuc_status layout_init(struct host_layout *layout, const Gpuc__Value *value, gpuc_error *err)
{
    const char *fault;
    gpuc_status status = (gpuc_status)contents_init(&layout->contents, value, &fault);
    if (status != GPUC_OK)
        return FAIL(err, status, "%s", fault);
    layout->host_parts = calloc(layout->contents.n_parts + 1, sizeof(*layout->host_parts));
    layout->decimal_planes = calloc(value->n_arrays + 1, sizeof(*layout->decimal_planes));
    if (!layout->host_parts || !layout->decimal_planes)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < value->n_arrays; i++)
        if (value->arrays[i]->type == TYPE_DECIMAL)
            layout->decimal_planes[i] = dtype_plane_count(contents_dtype(value->arrays[i]));
    return GPUC_OK;
}

void layout_fini(struct host_layout *layout)
{
    contents_fini(&layout->contents);
    free(layout->host_parts);
    free(layout->decimal_planes);
}

static int decimal_planes(const struct host_layout *layout, size_t part)
{
    return part % PARTS_PER_ARRAY == PART_DATA ? layout->decimal_planes[part / PARTS_PER_ARRAY] : 0;
}

uint64_t layout_host_bytes(const struct host_layout *layout, size_t part)
{
    uint64_t size_bytes = layout->contents.parts[part].size_bytes;
    if (part % PARTS_PER_ARRAY == PART_MASK)
        return (size_bytes + 7) / 8;
    return decimal_planes(layout, part) == 1 ? 2 * size_bytes : size_bytes;
}

bool layout_is_verbatim(const struct host_layout *layout, size_t part)
{
    return part % PARTS_PER_ARRAY != PART_MASK && !decimal_planes(layout, part) &&
           !layout->host_parts[part].base && !layout->host_parts[part].counts_up;
}

static void unpack_bits(uint8_t *restrict mask, const uint8_t *restrict bitmap, uint64_t first_bit,
                        uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        mask[i] = bitmap[(first_bit + i) / 8] >> (first_bit + i) % 8 & 1;
}

static void pack_bits(uint8_t *restrict bitmap, const uint8_t *restrict mask, uint64_t count)
{
    for (uint64_t first = 0; first < count; first += 8) {
        unsigned bits = 0;
        for (unsigned bit = 0; bit < 8 && first + bit < count; bit++)
            bits |= (unsigned)(mask[first + bit] != 0) << bit;
        bitmap[first / 8] = (uint8_t)bits;
    }
}

static void rebase(uint64_t *to, const uint64_t *from, uint64_t count, uint64_t base)
{
    for (uint64_t i = 0; i < count; i++)
        to[i] = from[i] - base;
}

static void count_up(int32_t *to, uint64_t first, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        to[i] = (int32_t)(first + i);
}

static void copy_out(const struct host_part *place, const struct contents_piece *piece,
                     char *staged)
{
    if (piece->part % PARTS_PER_ARRAY == PART_MASK)
        unpack_bits((uint8_t *)staged, (const uint8_t *)place->memory,
                    place->first_bit + piece->part_offset, piece->size_bytes);
    else if (place->counts_up)
        count_up((int32_t *)staged, piece->part_offset / sizeof(int32_t),
                 piece->size_bytes / sizeof(int32_t));
    else if (place->base)
        rebase((uint64_t *)staged, (const uint64_t *)(place->memory + piece->part_offset),
               piece->size_bytes / sizeof(uint64_t), place->base);
    else
        memcpy(staged, place->memory + piece->part_offset, piece->size_bytes);
}

static void copy_in(const struct host_part *place, const struct contents_piece *piece,
                    const char *staged)
{
    if (piece->part % PARTS_PER_ARRAY == PART_MASK)
        pack_bits((uint8_t *)place->memory + piece->part_offset / 8, (const uint8_t *)staged,
                  piece->size_bytes);
    else
        memcpy(place->memory + piece->part_offset, staged, piece->size_bytes);
}

/* One that does not fit becomes one of 19 digits, which the daemon refuses unless it is null. */
static void narrow_decimals(int64_t *to, const char *from, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        int64_t words[2];
        memcpy(words, from + i * sizeof(words), sizeof(words));
        to[i] = words[1] == words[0] >> 63 ? words[0] : INT64_MAX;
    }
}

static void widen_decimals(char *to, const int64_t *from, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        int64_t words[] = {from[i], from[i] >> 63};
        memcpy(to + i * sizeof(words), words, sizeof(words));
    }
}

static void copy_decimals(const struct host_layout *layout, const struct contents_piece *piece,
                          int64_t *staged)
{
    char *memory = layout->host_parts[piece->part].memory;
    uint64_t first = piece->part_offset / sizeof(*staged);
    uint64_t count = piece->size_bytes / sizeof(*staged);
    if (decimal_planes(layout, piece->part) == 1) {
        if (layout->is_upload)
            narrow_decimals(staged, memory + first * sizeof(gpuc_decimal), count);
        else
            widen_decimals(memory + first * sizeof(gpuc_decimal), staged, count);
        return;
    }
    uint64_t n_elements = layout->contents.parts[piece->part].size_bytes / sizeof(gpuc_decimal);
    for (uint64_t i = 0, at = first; i < count; i++, at++) {
        uint64_t index = at < n_elements ? 2 * at : 2 * (at - n_elements) + 1;
        char *word = memory + index * sizeof(*staged);
        if (layout->is_upload)
            memcpy(&staged[i], word, sizeof(*staged));
        else
            memcpy(word, &staged[i], sizeof(*staged));
    }
}

void layout_copy(const struct host_layout *layout, uint64_t offset, uint64_t size_bytes,
                 char *staged)
{
    struct contents_piece piece = {0};
    while (contents_next(&layout->contents, offset, size_bytes, &piece)) {
        if (decimal_planes(layout, piece.part))
            copy_decimals(layout, &piece, (int64_t *)(staged + piece.range_offset));
        else if (layout->is_upload)
            copy_out(&layout->host_parts[piece.part], &piece, staged + piece.range_offset);
        else
            copy_in(&layout->host_parts[piece.part], &piece, staged + piece.range_offset);
    }
}
