#include "formats/format.h"

#include <string.h>
#include <unistd.h>

#include "formats/output.h"
#include "formats/utf8.h"

struct format {
    const char *extensions[3]; /* the first is its name; --format takes any */
    const char *signature;     /* the bytes that start every such file, or NULL */
    format_reader *read;
    format_writer *write;
    bool may_be_gzipped;
    bool holds_bundles;
};

/* The first is the default. */
static const struct format formats[] = {
    {{"csv", "txt"}, NULL, csv_read_commas, csv_write_commas, .may_be_gzipped = true},
    {{"tsv", "tab"}, NULL, csv_read_tabs, csv_write_tabs, .may_be_gzipped = true},
    {{"npy"}, "\x93NUMPY", npy_read, npy_write},
    {{"png"}, "\x89PNG", png_read, png_write},
    {{"jpeg", "jpg", "jfif"}, "\xFF\xD8\xFF", jpeg_read, jpeg_write},
    {{"safetensors"}, NULL, safetensors_read, safetensors_write, .holds_bundles = true},
    {{"parquet", "pq"}, "PAR1\x15", parquet_read, parquet_write},
    {{"arrow", "feather", "ipc"}, "ARROW1", arrow_read, arrow_write_file},
    {{"arrows", "stream"}, "\xFF\xFF\xFF\xFF", arrow_read, arrow_write_stream},
};

/* Files that people may well try, with what to do about them. */
static const struct {
    const char *signature;
    const char *advice;
} foreign[] = {
    {"PK\x03\x04", "it is a zip archive, as .xlsx and .npz are; export CSV or NPY from it"},
    {"\xD0\xCF\x11\xE0", "it is an Office document; save it as CSV"},
    {"GIF8", "it is a GIF; convert it to PNG"},
};

/* The same for text that would otherwise load as a CSV of nonsense. */
static const struct {
    const char *extensions[4];
    const char *advice;
} foreign_text[] = {
    {{"obj"}, "it is a mesh, which is two tables; load it with 'gpucli put'"},
    {{"json", "jsonl", "ndjson"}, "it is JSON; convert it to CSV"},
    {{"xml", "html", "htm", "svg"}, "it is markup; export CSV or PNG from it"},
};

static bool is_among(struct byte_span name, const char *const *extensions, size_t count)
{
    for (size_t i = 0; i < count && extensions[i]; i++)
        if (strlen(extensions[i]) == name.size &&
            strncasecmp(extensions[i], name.bytes, name.size) == 0)
            return true;
    return false;
}

static const struct format *format_named(struct byte_span name)
{
    for (const struct format *format = formats; format < formats + ARRAY_LEN(formats); format++)
        if (is_among(name, format->extensions, ARRAY_LEN(format->extensions)))
            return format;
    return NULL;
}

static gpuc_status require_format(struct byte_span name, const struct format **format,
                                  struct failure *err)
{
    *format = format_named(name);
    if (*format)
        return GPUC_OK;
    failure_set(err, "unknown format '%s'; --format takes", excerpt(name).text);
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        failure_set(err, "%s%s %s", err->text, i ? "," : "", formats[i].extensions[0]);
    return FAIL_USAGE(err, "%s", err->text);
}

static bool is_gzip_name(const char *path)
{
    size_t size = strlen(path);
    return size > 3 && strcasecmp(path + size - 3, ".gz") == 0;
}

/* Empty if there is none. A final ".gz" does not count. */
static struct byte_span extension_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t size = strlen(name) - (is_gzip_name(name) ? 3 : 0);
    const char *dot = memrchr(name, '.', size);
    return dot ? (struct byte_span){dot + 1, (size_t)(name + size - dot - 1)} : span_of("");
}

static bool starts_with(const char *head, const char *signature)
{
    return signature && strncmp(head, signature, strlen(signature)) == 0;
}

static gpuc_status recognise(const struct reading *reading, const struct format **format,
                             struct failure *err)
{
    char head[16] = {0};
    if (pread(reading->input.fd, head, sizeof(head) - 1, 0) < 0)
        return FAIL_ERRNO(err);
    for (size_t i = 0; i < ARRAY_LEN(foreign); i++)
        if (starts_with(head, foreign[i].signature))
            return FAIL(err, GPUC_E_UNSUPPORTED, "%s", foreign[i].advice);
    struct byte_span extension = extension_of(reading->path);
    *format = format_named(extension);
    for (size_t i = 0; i < ARRAY_LEN(formats); i++)
        if (starts_with(head, formats[i].signature))
            *format = &formats[i];
    for (size_t i = 0; i < ARRAY_LEN(foreign_text) && !*format; i++)
        if (is_among(extension, foreign_text[i].extensions, ARRAY_LEN(foreign_text[i].extensions)))
            return FAIL(err, GPUC_E_UNSUPPORTED, "%s", foreign_text[i].advice);
    if (!*format)
        *format = &formats[0];
    return GPUC_OK;
}

static gpuc_status unbundle(struct dataset *dataset, struct failure *err)
{
    if (dataset->value.n_arrays != 1)
        return FAIL(err, GPUC_E_INVALID,
                    "it holds %zu tensors where one is needed; load them with 'gpucli put'",
                    dataset->value.n_arrays);
    dataset->is_bundle = false;
    dataset->value.kind = GPUC_ARRAY;
    dataset->arrays->name = NULL;
    return GPUC_OK;
}

static gpuc_status read_file(struct reading *reading, const struct format *format,
                             struct failure *err)
{
    TRY(input_open(&reading->input, reading->path, err));
    if (reading->input.size_bytes == 0)
        return FAIL(err, GPUC_E_INVALID, "it is empty");
    if (!format)
        TRY(recognise(reading, &format, err));
    TRY(format->read(reading, err));
    bool unwanted = reading->dataset->is_bundle && !reading->options->takes_bundle;
    return unwanted ? unbundle(reading->dataset, err) : GPUC_OK;
}

gpuc_status format_read(const char *path, const struct format_options *options,
                        struct dataset *dataset, struct failure *err)
{
    *dataset = (struct dataset){0};
    const struct format *format = NULL;
    if (options->format)
        TRY(require_format(span_of(options->format), &format, err));
    struct reading reading = {.path = path, .options = options, .dataset = dataset};
    gpuc_status status = read_file(&reading, format, err);
    input_close(&reading.input);
    if (status != GPUC_OK)
        failure_set(err, "%s: %s", input_label(path), failure_message(err));
    return status;
}

static gpuc_status choose_output(const char *path, const struct format_options *options,
                                 const struct format **format, struct failure *err)
{
    struct byte_span name = options->format ? span_of(options->format) : extension_of(path);
    *format = &formats[0];
    if (options->format || name.size > 0)
        TRY(require_format(name, format, err));
    if (is_gzip_name(path) && !(*format)->may_be_gzipped)
        return FAIL_USAGE(err, "%s: only CSV and TSV are written with gzip", path);
    return GPUC_OK;
}

gpuc_status format_check_output(const char *path, const struct format_options *options,
                                struct failure *err)
{
    const struct format *format;
    return choose_output(path, options, &format, err);
}

bool format_writes_bundles(const char *path, const struct format_options *options)
{
    const struct format *format =
        format_named(options->format ? span_of(options->format) : extension_of(path));
    return format && format->holds_bundles;
}

gpuc_status format_write(const char *path, const struct format_options *options,
                         const gpuc_value *value, struct failure *err)
{
    const struct format *format;
    TRY(choose_output(path, options, &format, err));
    struct output output;
    gpuc_status status = output_open(&output, path, is_gzip_name(path), err);
    bool is_binary = format->signature || format->holds_bundles;
    if (status == GPUC_OK && is_binary && isatty(fileno(output.file)))
        status = FAIL(err, GPUC_E_INVALID, "a terminal cannot show a %s file; use -o FILE",
                      format->extensions[0]);
    struct writing writing = {output.file, output.path != NULL, options, value};
    if (status == GPUC_OK)
        status = format->write(&writing, err);
    status = output_close(&output, status, err);
    if (status != GPUC_OK)
        failure_set(err, "%s: %s", strcmp(path, "-") == 0 ? "standard output" : path,
                    failure_message(err));
    return status;
}
