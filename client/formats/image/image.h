/* What the image formats share. An image is an array [height, width, channels] whose channels are
 * gray, gray and alpha, RGB or RGBA. */
#pragma once

#include "formats/codec.h"

struct image {
    gpuc_type type; /* GPUC_U8 or GPUC_U16 */
    size_t height;
    size_t width;
    size_t channels;
    uint8_t *pixels;
};

static inline uint8_t *image_row(const struct image *image, size_t row)
{
    return image->pixels + row * image->width * image->channels * gpuc_type_size(image->type);
}

/* Makes the dataset an image of this type and size, and sets `pixels`. */
gpuc_status image_create(struct image *image, struct dataset *dataset, struct failure *err);
/* Sees a value as an image, or says how to make it one. `widest` is the format's widest type. */
gpuc_status image_from_value(const gpuc_value *value, gpuc_type widest, struct image *image,
                             struct failure *err);

/* The orientation, 1 to 8, that EXIF data (a small TIFF file) gives; 1 if it gives none. */
int exif_orientation(const uint8_t *tiff, size_t size_bytes);
/* Whether an orientation exchanges width and height. */
bool orientation_transposes(int orientation);
/* Puts one row of a picture, stored in `orientation`, in its place in the upright image. */
void image_place_row(const struct image *image, int orientation, size_t row, const uint8_t *pixels);
