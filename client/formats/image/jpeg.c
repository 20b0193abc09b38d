/* JPEG, through libjpeg-turbo. A photo is turned upright as its EXIF data says, and CMYK becomes
 * RGB. The library reports errors by longjmp, so rows come from its own pools, which it frees. */
#include <setjmp.h>
#include <stdio.h>
#include <sys/mman.h>

#include <jpeglib.h>

#include <jerror.h>

#include "formats/image/image.h"

enum {
    QUALITY = 92,
    EXIF_MARKER = JPEG_APP0 + 1
};

struct jpeg_error_handler {
    struct jpeg_error_mgr manager; /* first, so that a pointer to it is one to the handler */
    jmp_buf escape;
    struct failure *err;
};

static void on_error(j_common_ptr codec)
{
    struct jpeg_error_handler *handler = (struct jpeg_error_handler *)codec->err;
    char message[JMSG_LENGTH_MAX];
    handler->manager.format_message(codec, message);
    if (handler->manager.msg_code == JERR_FILE_WRITE)
        failure_set(handler->err, "%s", strerror(errno));
    else
        failure_set(handler->err, "JPEG: %s", message);
    longjmp(handler->escape, 1);
}

/* The library only warns of missing or damaged data, and makes up gray pixels in its place. */
static void on_message(j_common_ptr codec, int level)
{
    int code = codec->err->msg_code;
    if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER ||
                      code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC))
        on_error(codec);
}

static struct jpeg_error_mgr *handler_init(struct jpeg_error_handler *handler, struct failure *err)
{
    jpeg_std_error(&handler->manager);
    handler->manager.error_exit = on_error;
    handler->manager.emit_message = on_message;
    handler->err = err;
    return &handler->manager;
}

static int find_orientation(j_decompress_ptr codec)
{
    static const char label[] = "Exif\0";
    for (jpeg_saved_marker_ptr marker = codec->marker_list; marker; marker = marker->next)
        if (marker->data_length > sizeof(label) && memcmp(marker->data, label, sizeof(label)) == 0)
            return exif_orientation(marker->data + sizeof(label),
                                    marker->data_length - sizeof(label));
    return 1;
}

/* In place. Adobe's programs, the source of nearly all such files, store the inks inverted. */
static void cmyk_to_rgb(uint8_t *row, size_t width, bool inverted)
{
    unsigned flip = inverted ? 0 : 255;
    for (size_t x = 0; x < width; x++) {
        unsigned light = row[4 * x + 3] ^ flip;
        for (size_t channel = 0; channel < 3; channel++)
            row[3 * x + channel] = (uint8_t)(((row[4 * x + channel] ^ flip) * light + 127) / 255);
    }
}

static gpuc_status decode_rows(j_decompress_ptr codec, struct dataset *dataset, struct failure *err)
{
    int orientation = find_orientation(codec);
    bool transposes = orientation_transposes(orientation);
    struct image image = {
        .type = GPUC_U8,
        .height = transposes ? codec->output_width : codec->output_height,
        .width = transposes ? codec->output_height : codec->output_width,
        .channels = codec->output_components == 1 ? 1 : 3,
    };
    if (codec->out_color_space == JCS_UNKNOWN)
        return FAIL(err, GPUC_E_UNSUPPORTED, "JPEG: its colours are not gray, RGB or CMYK");
    TRY(image_create(&image, dataset, err));
    JSAMPARRAY rows =
        codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE, 4 * codec->output_width, 1);
    for (size_t row = 0; row < codec->output_height; row++) {
        jpeg_read_scanlines(codec, rows, 1);
        if (codec->out_color_space == JCS_CMYK)
            cmyk_to_rgb(rows[0], codec->output_width, codec->saw_Adobe_marker);
        image_place_row(&image, orientation, row, rows[0]);
    }
    return GPUC_OK;
}

static gpuc_status decode(j_decompress_ptr codec, const struct reading *reading, const void *bytes)
{
    struct jpeg_error_handler *handler = (struct jpeg_error_handler *)codec->err;
    if (setjmp(handler->escape))
        return GPUC_E_INVALID;
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, bytes, reading->input.size_bytes);
    jpeg_save_markers(codec, EXIF_MARKER, 0xFFFF);
    jpeg_read_header(codec, TRUE);
    jpeg_start_decompress(codec);
    return decode_rows(codec, reading->dataset, handler->err);
}

gpuc_status jpeg_read(const struct reading *reading, struct failure *err)
{
    void *mapping;
    TRY(input_map(&reading->input, &mapping, err));
    struct jpeg_error_handler handler;
    struct jpeg_decompress_struct codec = {.err = handler_init(&handler, err)};
    gpuc_status status = decode(&codec, reading, mapping);
    jpeg_destroy_decompress(&codec);
    munmap(mapping, reading->input.size_bytes);
    return status;
}

/* JPEG has no alpha, so it is left out. */
static void encode_rows(j_compress_ptr codec, const struct image *image)
{
    size_t kept = (size_t)codec->input_components;
    JSAMPARRAY rows =
        codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE, 3 * codec->image_width, 1);
    for (size_t row = 0; row < image->height; row++) {
        const uint8_t *pixels = image_row(image, row);
        for (size_t x = 0; x < image->width; x++)
            for (size_t channel = 0; channel < kept; channel++)
                rows[0][x * kept + channel] = pixels[x * image->channels + channel];
        jpeg_write_scanlines(codec, rows, 1);
    }
}

static gpuc_status encode(j_compress_ptr codec, const struct image *image, FILE *file)
{
    struct jpeg_error_handler *handler = (struct jpeg_error_handler *)codec->err;
    if (setjmp(handler->escape))
        return GPUC_E_INVALID;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, file);
    codec->image_width = (JDIMENSION)image->width;
    codec->image_height = (JDIMENSION)image->height;
    codec->input_components = image->channels < 3 ? 1 : 3;
    codec->in_color_space = image->channels < 3 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, QUALITY, TRUE);
    jpeg_start_compress(codec, TRUE);
    encode_rows(codec, image);
    jpeg_finish_compress(codec);
    return GPUC_OK;
}

gpuc_status jpeg_write(const struct writing *writing, struct failure *err)
{
    struct image image;
    TRY(image_from_value(writing->value, GPUC_U8, &image, err));
    struct jpeg_error_handler handler;
    struct jpeg_compress_struct codec = {.err = handler_init(&handler, err)};
    gpuc_status status = encode(&codec, &image, writing->file);
    jpeg_destroy_compress(&codec);
    return status;
}
