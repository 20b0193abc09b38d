/* PNG, through libpng. Samples are those stored, with no gamma applied: a palette becomes RGB, a
 * transparent colour an alpha channel, depths below 8 are scaled to u8, and 16 is u16. A picture is
 * turned upright as its EXIF data says. libpng reports errors by longjmp, so whatever needs freeing
 * is held outside the function that it leaves. */
#include <png.h>
#include <sys/mman.h>

#include "formats/image/image.h"
#include "formats/utf8.h"

static void on_error(png_structp png, const char *message)
{
    failure_set(png_get_error_ptr(png), "PNG: %s", message);
    png_longjmp(png, 1);
}

/* Warnings concern chunks that do not affect the pixels. */
static void on_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void on_read(png_structp png, png_bytep bytes, size_t size)
{
    struct byte_span *rest = png_get_io_ptr(png);
    if (size > rest->size)
        png_error(png, "the file is truncated");
    memcpy(bytes, rest->bytes, size);
    *rest = (struct byte_span){rest->bytes + size, rest->size - size};
}

static void use_native_byte_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

/* libpng's own limit is a million pixels a side. */
static void allow_any_size(png_structp png)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
}

/* The EXIF data may follow the pixels, so they are turned only once all is read. */
static gpuc_status turn_upright(png_structp png, png_infop info, const struct image *stored,
                                struct dataset *dataset, struct failure *err)
{
    png_uint_32 exif_bytes;
    png_bytep exif;
    int orientation =
        png_get_eXIf_1(png, info, &exif_bytes, &exif) ? exif_orientation(exif, exif_bytes) : 1;
    if (orientation == 1)
        return GPUC_OK;
    struct image upright = *stored;
    if (orientation_transposes(orientation)) {
        upright.height = stored->width;
        upright.width = stored->height;
    }
    TRY(image_create(&upright, dataset, err));
    for (size_t row = 0; row < stored->height; row++)
        image_place_row(&upright, orientation, row, image_row(stored, row));
    return GPUC_OK;
}

static gpuc_status decode(png_structp png, png_infop info, const struct reading *reading,
                          struct failure *err)
{
    if (setjmp(png_jmpbuf(png)))
        return GPUC_E_INVALID;
    allow_any_size(png);
    png_read_info(png, info);
    if (png_get_rowbytes(png, info) >
        reading->input.size_bytes * DEFLATE_MAX_RATIO / png_get_image_height(png, info))
        png_error(png, "the file is truncated: it is too short for its width and height");
    png_set_expand(png);
    use_native_byte_order(png);
    int n_passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    struct image image = {
        .type = png_get_bit_depth(png, info) == 16 ? GPUC_U16 : GPUC_U8,
        .height = png_get_image_height(png, info),
        .width = png_get_image_width(png, info),
        .channels = png_get_channels(png, info),
    };
    TRY(image_create(&image, reading->dataset, err));
    for (int pass = 0; pass < n_passes; pass++)
        for (size_t row = 0; row < image.height; row++)
            png_read_row(png, image_row(&image, row), NULL);
    png_read_end(png, info);
    return turn_upright(png, info, &image, reading->dataset, err);
}

gpuc_status png_read(const struct reading *reading, struct failure *err)
{
    void *mapping;
    TRY(input_map(&reading->input, &mapping, err));
    struct byte_span rest = {mapping, reading->input.size_bytes};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &rest, on_read);
    gpuc_status status = info ? decode(png, info, reading, err) : FAIL_MEMORY(err);
    png_destroy_read_struct(&png, &info, NULL);
    munmap(mapping, reading->input.size_bytes);
    return status;
}

static void on_write(png_structp png, png_bytep bytes, size_t size)
{
    fwrite(bytes, 1, size, png_get_io_ptr(png));
}

static gpuc_status encode(png_structp png, png_infop info, const struct image *image)
{
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    if (setjmp(png_jmpbuf(png)))
        return GPUC_E_INVALID;
    allow_any_size(png);
    png_set_IHDR(png, info, (png_uint_32)image->width, (png_uint_32)image->height,
                 image->type == GPUC_U16 ? 16 : 8, colour_types[image->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    use_native_byte_order(png);
    for (size_t row = 0; row < image->height; row++)
        png_write_row(png, image_row(image, row));
    png_write_end(png, NULL);
    return GPUC_OK;
}

gpuc_status png_write(const struct writing *writing, struct failure *err)
{
    struct image image;
    TRY(image_from_value(writing->value, GPUC_U16, &image, err));
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, err, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, writing->file, on_write, NULL);
    gpuc_status status = info ? encode(png, info, &image) : FAIL_MEMORY(err);
    png_destroy_write_struct(&png, &info);
    return status;
}
