#include "formats/format.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "formats/foreign.h"
#include "formats/output.h"
#include "formats/partition.h"
#include "formats/utf8.h"

struct format {
    const char *extensions[3]; /* the first is its name; --format takes any */
    const char *signature;     /* the bytes that start every such file, or NULL */
    format_reader *read;
    format_writer *write; /* or NULL */
    format_test *starts;  /* in place of a signature, or NULL */
    bool is_text;         /* and so may be gzipped */
    bool holds_bundles;
    bool reads_sets; /* several files as one table */
};

/* The first is the default. */
static const struct format formats[] = {
    {{"csv", "txt"}, NULL, csv_read_commas, csv_write_commas, .is_text = true, .reads_sets = true},
    {{"tsv", "tab"}, NULL, csv_read_tabs, csv_write_tabs, .is_text = true, .reads_sets = true},
    {{"npy"}, "\x93NUMPY", npy_read, npy_write},
    {{"npz"}, NULL, npz_read, NULL, npz_starts},
    {{"png"}, "\x89PNG", png_read, png_write},
    {{"jpeg", "jpg", "jfif"}, "\xFF\xD8\xFF", jpeg_read, jpeg_write},
    {{"safetensors"},
     NULL,
     safetensors_read,
     safetensors_write,
     safetensors_starts,
     .holds_bundles = true},
    {{"onnx"}, NULL, onnx_read},
    {{"parquet", "pq"}, "PAR1\x15", parquet_read, parquet_write, .reads_sets = true},
    {{"arrow", "feather", "ipc"}, "ARROW1", arrow_read, arrow_write_file, .reads_sets = true},
    {{"arrows", "stream"}, "\xFF\xFF\xFF\xFF", arrow_read, arrow_write_stream, .reads_sets = true},
};

static const struct format *format_named(struct byte_span name)
{
    for (const struct format *format = formats; format < formats + ARRAY_LEN(formats); format++)
        if (extension_is_among(name, format->extensions, ARRAY_LEN(format->extensions)))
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

static bool starts_as(struct byte_span head, const struct format *format)
{
    if (format->starts)
        return format->starts(head);
    return format->signature &&
           strncmp(head.bytes, format->signature, strlen(format->signature)) == 0;
}

static gpuc_status recognise(const struct reading *reading, const struct format **format,
                             struct failure *err)
{
    char head[512] = {0};
    ssize_t head_bytes = pread(reading->input.fd, head, sizeof(head) - 1, 0);
    if (head_bytes < 0)
        return FAIL_ERRNO(err);
    for (*format = formats; *format < formats + ARRAY_LEN(formats); ++*format)
        if (starts_as((struct byte_span){head, (size_t)head_bytes}, *format))
            return GPUC_OK;
    struct byte_span extension = extension_of(reading->path);
    const struct format *named = format_named(extension);
    const char *advice = foreign_advice(extension);
    *format = named ? named : &formats[0];
    TRY(foreign_check_contents(reading, (*format)->is_text && !advice, err));
    return advice ? FAIL(err, GPUC_E_UNSUPPORTED, "%s", advice) : GPUC_OK;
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

/* `*format` is the one asked for, or NULL. Opens each file, so that a bad one is met at once. */
static gpuc_status choose_input(struct reading *reading, const struct format **format,
                                struct failure *err)
{
    const struct format *asked = *format;
    struct file_set *files = reading->files;
    assert(files->count > 0);
    for (size_t i = 0; i < files->count; i++) {
        TRY(reading_turn_to(reading, i, err));
        if (reading->input.size_bytes == 0)
            return FAIL(err, GPUC_E_INVALID, "it is empty");
        files->items[i].bytes_before = files->size_bytes;
        files->size_bytes += reading->input.size_bytes;
        const struct format *found = asked;
        if (!asked)
            TRY(recognise(reading, &found, err));
        if (i > 0 && found->read != (*format)->read)
            return FAIL(err, GPUC_E_INVALID,
                        "it is %s and %s is %s, but the files of a table need one format",
                        found->extensions[0], input_label(files->items[0].path),
                        (*format)->extensions[0]);
        if (files->count > 1 && !found->reads_sets)
            return FAIL(err, GPUC_E_INVALID,
                        "it is %s, and only CSV, Parquet and Arrow files are read several at once",
                        found->extensions[0]);
        *format = found;
    }
    return reading_turn_to(reading, 0, err);
}

static gpuc_status read_files(struct reading *reading, const struct format *format,
                              struct failure *err)
{
    TRY(choose_input(reading, &format, err));
    if (reading->options->dtype && format->read != onnx_read)
        return FAIL_USAGE(err, "--dtype is only for an ONNX file");
    if (format->reads_sets)
        TRY(partition_keys_find(reading, err));
    TRY(format->read(reading, err));
    bool unwanted = reading->dataset->is_bundle && !reading->options->takes_bundle;
    return unwanted ? unbundle(reading->dataset, err) : GPUC_OK;
}

gpuc_status format_read_all(const char *const *paths, size_t n_paths,
                            const struct format_options *options, struct dataset *dataset,
                            struct failure *err)
{
    *dataset = (struct dataset){0};
    const struct format *format = NULL;
    if (options->format)
        TRY(require_format(span_of(options->format), &format, err));
    struct file_set files = {0};
    struct reading reading = {.options = options, .dataset = dataset, .files = &files};
    gpuc_status status = file_set_init(&files, paths, n_paths, dataset, err);
    if (status == GPUC_OK)
        status = read_files(&reading, format, err);
    if (status != GPUC_OK && files.blamed)
        failure_set(err, "%s: %s", input_label(files.blamed), failure_message(err));
    file_set_fini(&files);
    return status;
}

gpuc_status format_read(const char *path, const struct format_options *options,
                        struct dataset *dataset, struct failure *err)
{
    return format_read_all(&path, 1, options, dataset, err);
}

static gpuc_status choose_output(const char *path, const struct format_options *options,
                                 const struct format **format, struct failure *err)
{
    struct byte_span name = options->format ? span_of(options->format) : extension_of(path);
    *format = &formats[0];
    if (options->format || name.size > 0)
        TRY(require_format(name, format, err));
    if (!(*format)->write)
        return FAIL_USAGE(err, "%s: %s files are only read; write .safetensors or .npy", path,
                          (*format)->extensions[0]);
    if (is_gzip_name(path) && !(*format)->is_text)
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
    if (status == GPUC_OK && !format->is_text && isatty(fileno(output.file)))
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
