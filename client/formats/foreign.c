#include "formats/foreign.h"

#include <sys/param.h>

#include "formats/csv/text_stream.h"

enum {
    SAMPLE_BYTES = 8192,
    /* In random bytes, one in 14 is a control character that text does not have. */
    MAX_BYTES_PER_CONTROL = 64,
    MIN_CONTROLS = 4,
};

#define TO_PNG "; convert it to PNG"
#define TO_OBJ "; convert it to OBJ"
#define TO_TENSORS "; save its arrays as safetensors or NPZ"
#define TO_TABLE "; export CSV or Parquet from it"
#define UNPACK "; unpack it first"
#define AT(offset, bytes)        \
    offset,                      \
    {                            \
        bytes, sizeof(bytes) - 1 \
    }

/* The first that matches counts. Text may start as most of these do, as "BMI,age" starts as a BMP
 * does, so they only name a file that is seen to be binary. */
static const struct {
    size_t offset;
    struct byte_span bytes;
    const char *what;
    bool is_certain;
} signatures[] = {
    {AT(0, "PK\3\4"),
     "a zip archive, as .xlsx files and PyTorch models are; export CSV or safetensors from it",
     true},
    {AT(0, "\xD0\xCF\x11\xE0"), "an Office document; save it as CSV", true},
    {AT(0, "%PDF-"), "a PDF document; export CSV or PNG from it", true},
    {AT(0, "GIF8"), "a GIF" TO_PNG, true},
    {AT(0, "\xFF\xFE\0\0"), "UTF-32 text; give --encoding UTF-32"},
    {AT(0, "\0\0\xFE\xFF"), "UTF-32 text; give --encoding UTF-32"},
    {AT(0, "II*\0"), "a TIFF image" TO_PNG},
    {AT(0, "MM\0*"), "a TIFF image" TO_PNG},
    {AT(0, "II+\0"), "a TIFF image" TO_PNG},
    {AT(0, "BM"), "a BMP image" TO_PNG},
    {AT(0, "P5"), "a PGM image" TO_PNG},
    {AT(0, "P6"), "a PPM image" TO_PNG},
    {AT(0, "8BPS"), "a Photoshop image" TO_PNG},
    {AT(0, "v/1\1"), "an OpenEXR image" TO_PNG " or NPY"},
    {AT(8, "WEBP"), "a WebP image" TO_PNG},
    {AT(4, "ftyp"), "a HEIC or AVIF image, or an MP4 video" TO_PNG},
    {AT(8, "WAVE"), "a WAV sound; save its samples as NPY"},
    {AT(0, "glTF"), "a glTF scene" TO_OBJ},
    {AT(0, "GGUF"), "a GGUF model" TO_TENSORS},
    {AT(4, "TFL3"), "a TensorFlow Lite model" TO_TENSORS},
    {AT(0, "\x89HDF"), "an HDF5 file" TO_TENSORS, true},
    {AT(0, "CDF"), "a NetCDF file" TO_TENSORS},
    {AT(0, "MATLAB"), "a MATLAB file" TO_TENSORS},
    {AT(0, "\x80\2"), "a Python pickle" TO_TENSORS},
    {AT(0, "\x80\3"), "a Python pickle" TO_TENSORS},
    {AT(0, "\x80\4"), "a Python pickle" TO_TENSORS},
    {AT(0, "\x80\5"), "a Python pickle" TO_TENSORS},
    {AT(0, "SQLite format"), "an SQLite database" TO_TABLE},
    {AT(8, "DUCK"), "a DuckDB database" TO_TABLE},
    {AT(0, "X\n\0\0\0"), "R data" TO_TABLE, true},
    {AT(0, "RDX"), "R data" TO_TABLE},
    {AT(0, "ORC"), "an ORC file" TO_TABLE},
    {AT(0, "Obj\1"), "an Avro file" TO_TABLE},
    {AT(257, "ustar"), "a tar archive" UNPACK},
    {AT(0, "7z\xBC\xAF"), "a 7z archive" UNPACK, true},
    {AT(4, "1AY&SY"), "compressed with bzip2" UNPACK, true},
    {AT(0, "\3757zXZ"), "compressed with xz" UNPACK, true},
    {AT(0, "\x28\xB5\x2F\xFD"), "compressed with zstd" UNPACK, true},
    {AT(0, "\x04\x22\x4D\x18"), "compressed with LZ4" UNPACK},
    {AT(0, "\177ELF"), "a program, not data"},
};

/* For formats that have no signature, or are text that would load as a CSV of nonsense. */
static const struct {
    const char *extensions[5];
    const char *advice;
} extensions[] = {
    {{"obj"}, "it is a mesh, which is two tables; load it with 'gpucli put'"},
    {{"stl", "ply", "gltf", "fbx", "dae"}, "it is a mesh" TO_OBJ},
    {{"json", "jsonl", "ndjson", "geojson", "ipynb"}, "it is JSON; convert it to CSV"},
    {{"xml", "html", "htm", "svg"}, "it is markup; export CSV or PNG from it"},
    {{"tga", "pbm", "pgm", "ppm"}, "it is an image" TO_PNG},
};

const char *foreign_advice(struct byte_span extension)
{
    for (size_t i = 0; i < ARRAY_LEN(extensions); i++)
        if (extension_is_among(extension, extensions[i].extensions,
                               ARRAY_LEN(extensions[i].extensions)))
            return extensions[i].advice;
    return NULL;
}

/* Text has line ends, a terminal's escapes and the separators that databases write. */
static bool is_foreign_to_text(char byte, const char *delimiter)
{
    bool is_control = (uint8_t)byte < ' ' || byte == '\x7F';
    return byte == '\0' ||
           (is_control && !strchr("\1\a\b\t\n\v\f\r\x1A\x1B\x1C\x1D\x1E\x1F", byte) &&
            !(delimiter && *delimiter == byte));
}

/* Below the first line, NULs may pad cells, and a stray control character is part of one. */
static bool is_binary(struct byte_span sample, const char *delimiter)
{
    size_t size = MIN(sample.size, SAMPLE_BYTES), n_controls = 0;
    bool in_first_line = true;
    for (const char *at = sample.bytes; at < sample.bytes + size; at++) {
        in_first_line &= *at != '\n' && *at != '\r';
        if (!is_foreign_to_text(*at, delimiter))
            continue;
        if (in_first_line)
            return true;
        n_controls += *at != '\0';
    }
    return n_controls >= MIN_CONTROLS && n_controls * MAX_BYTES_PER_CONTROL > size;
}

/* The row of `signatures`, or -1. */
static int find_signature(struct byte_span head)
{
    for (int i = 0; i < (int)ARRAY_LEN(signatures); i++) {
        struct byte_span bytes = signatures[i].bytes;
        if (signatures[i].offset + bytes.size <= head.size &&
            memcmp(head.bytes + signatures[i].offset, bytes.bytes, bytes.size) == 0)
            return i;
    }
    return -1;
}

static gpuc_status check_stream(struct text_stream *stream, const char *delimiter,
                                bool must_be_text, struct failure *err)
{
    struct byte_span sample = stream->pending;
    int row = find_signature(sample);
    if (stream->encoding)
        TRY(text_stream_next(stream, &sample, err));
    bool binary = is_binary(sample, delimiter);
    if (row >= 0 && (binary || signatures[row].is_certain))
        return FAIL(err, GPUC_E_UNSUPPORTED, "it is %s", signatures[row].what);
    if (binary && !gzdirect(stream->file))
        return FAIL(err, GPUC_E_UNSUPPORTED,
                    "it is a gzipped binary file, and only CSV and TSV are read so" UNPACK);
    if (binary && must_be_text)
        return FAIL(err, GPUC_E_UNSUPPORTED,
                    "it is a binary file of no format that gpucli knows; convert it to NPY or "
                    "Parquet, or name its format with --format");
    return GPUC_OK;
}

gpuc_status foreign_check_contents(const struct reading *reading, bool must_be_text,
                                   struct failure *err)
{
    struct text_stream *stream;
    TRY(text_stream_new(&reading->input, reading->options->encoding, &stream, err));
    gpuc_status status = check_stream(stream, reading->options->delimiter, must_be_text, err);
    text_stream_free(stream);
    return status;
}
