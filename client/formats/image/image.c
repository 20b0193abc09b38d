#include "formats/image/image.h"

#include "formats/element.h"

gpuc_status image_create(struct image *image, struct dataset *dataset, struct failure *err)
{
    TRY(dataset_shape(dataset, GPUC_ARRAY, 1, err));
    size_t row_bytes = image->width * image->channels * gpuc_type_size(image->type);
    image->pixels = dataset_alloc(dataset, image->height, row_bytes);
    if (!image->pixels)
        return FAIL(err, GPUC_E_MEMORY, "no memory for an image of %zu x %zu pixels", image->width,
                    image->height);
    *dataset->arrays = (gpuc_array){
        .type = image->type,
        .rank = 3,
        .shape = {(int64_t)image->height, (int64_t)image->width, (int64_t)image->channels},
        .data = image->pixels,
    };
    return GPUC_OK;
}

gpuc_status image_from_value(const gpuc_value *value, gpuc_type widest, struct image *image,
                             struct failure *err)
{
    if (value->kind == GPUC_TABLE)
        return FAIL(err, GPUC_E_TYPE, "a table is not an image; write it as CSV");
    const gpuc_array *array = value->arrays;
    int64_t channels = array->rank == 3 ? array->shape[2] : 1;
    if (array->rank < 2 || array->rank > 3 || channels > 4 || gpuc_array_count(array) == 0 ||
        array->shape[0] > INT32_MAX || array->shape[1] > INT32_MAX)
        return FAIL(err, GPUC_E_SHAPE,
                    "an image is [height, width] or [height, width, 1 to 4 channels], not %s",
                    shape_label(array).text);
    if (array->type != GPUC_U8 && array->type != widest)
        return FAIL(err, GPUC_E_TYPE,
                    "pixels are u8, not %s; scale them to 0..255 and write cast(x, u8, safe=false)",
                    gpuc_array_type(array).text);
    if (array_has_nulls(array))
        return FAIL(err, GPUC_E_VALUE, "an image holds no nulls; write fill_null(x, 0)");
    *image = (struct image){array->type, (size_t)array->shape[0], (size_t)array->shape[1],
                            (size_t)channels, (uint8_t *)array->data};
    return GPUC_OK;
}

static size_t tiff_number(const uint8_t *tiff, size_t offset, size_t size_bytes)
{
    bool little_endian = tiff[0] == 'I';
    size_t number = 0;
    for (size_t i = 0; i < size_bytes; i++)
        number = number << 8 | tiff[offset + (little_endian ? size_bytes - 1 - i : i)];
    return number;
}

int exif_orientation(const uint8_t *tiff, size_t size_bytes)
{
    enum {
        HEADER_BYTES = 8,
        ENTRY_BYTES = 12,
        VALUE_OFFSET = 8,
        ORIENTATION_TAG = 0x112
    };
    if (size_bytes < HEADER_BYTES || tiff_number(tiff, 4, 4) > size_bytes - 2)
        return 1;
    size_t at = tiff_number(tiff, 4, 4);
    size_t n_entries = tiff_number(tiff, at, 2);
    for (at += 2; n_entries > 0 && size_bytes - at >= ENTRY_BYTES; n_entries--, at += ENTRY_BYTES) {
        size_t value = tiff_number(tiff, at + VALUE_OFFSET, 2);
        if (tiff_number(tiff, at, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
            return (int)value;
    }
    return 1;
}

bool orientation_transposes(int orientation)
{
    return orientation >= 5;
}

void image_place_row(const struct image *image, int orientation, size_t row, const uint8_t *pixels)
{
    size_t pixel_bytes = image->channels * gpuc_type_size(image->type);
    if (orientation == 1) {
        memcpy(image_row(image, row), pixels, image->width * pixel_bytes);
        return;
    }
    bool transposes = orientation_transposes(orientation);
    bool mirrors_x = orientation % 4 >= 2;
    bool mirrors_y = orientation % 4 == 3 || orientation % 4 == 0;
    for (size_t i = 0; i < (transposes ? image->height : image->width); i++) {
        size_t x = transposes ? row : i;
        size_t y = transposes ? i : row;
        uint8_t *line = image_row(image, mirrors_y ? image->height - 1 - y : y);
        memcpy(line + (mirrors_x ? image->width - 1 - x : x) * pixel_bytes,
               pixels + i * pixel_bytes, pixel_bytes);
    }
}
