/* The input is a file of the format that $GPUC_FUZZ_FORMAT names. Every byte of what is read is
 * then touched, as an upload would. For "obj", the materials follow the mesh after a NUL byte. */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "formats/mesh/mesh.h"
#include "target.h"

static char folder[] = "/tmp/gpuc-fuzz-XXXXXX";
static char input_path[PATH_MAX], materials_path[PATH_MAX];

static void remove_folder(void)
{
    unlink(input_path);
    unlink(materials_path);
    rmdir(folder);
}

static void make_folder(void)
{
    require(mkdtemp(folder) != NULL, "cannot make a folder");
    snprintf(input_path, sizeof(input_path), "%s/input", folder);
    snprintf(materials_path, sizeof(materials_path), "%s/m.mtl", folder);
    atexit(remove_folder);
}

/* Through memcpy, whose range a sanitizer checks. */
static void touch(const void *bytes, size_t size_bytes)
{
    static char sink[1 << 16];
    for (size_t at = 0; at < size_bytes; at += sizeof(sink)) {
        size_t rest = size_bytes - at;
        memcpy(sink, (const char *)bytes + at, rest < sizeof(sink) ? rest : sizeof(sink));
        __asm__ volatile("" : : "r"(sink) : "memory");
    }
}

static void touch_texts(const gpuc_array *array)
{
    const gpuc_dictionary *texts = &array->dictionary;
    for (int64_t i = 0; i < texts->count; i++) {
        require(texts->offsets[i] <= texts->offsets[i + 1], "a text ends before it starts");
        touch(texts->bytes + texts->offsets[i],
              (size_t)(texts->offsets[i + 1] - texts->offsets[i]));
    }
}

static void touch_value(const gpuc_value *value)
{
    for (size_t i = 0; i < value->n_arrays; i++) {
        const gpuc_array *array = &value->arrays[i];
        size_t count = (size_t)gpuc_array_count(array);
        touch(array->data, count * gpuc_type_size(array->type));
        if (array->validity && count > 0)
            touch(array->validity, ((size_t)array->validity_offset + count + 7) / 8);
        if (array->type == GPUC_STR)
            touch_texts(array);
    }
}

/* Only a face keeps its slashes, so that no statement can name a file outside the folder. */
static void confine(char *text, size_t size_bytes)
{
    bool is_face = false;
    for (size_t at = 0; at < size_bytes; at++) {
        if (at == 0 || text[at - 1] == '\n' || text[at - 1] == '\r' || text[at - 1] == '\0')
            is_face = at + 1 < size_bytes && text[at] == 'f' && text[at + 1] == ' ';
        if (text[at] == '\\' || (text[at] == '/' && !is_face))
            text[at] = '_';
    }
}

static void read_mesh(const uint8_t *data, size_t size_bytes, struct failure *err)
{
    char *text = calloc(size_bytes + 1, 1);
    require(text != NULL, "out of memory");
    confine(memcpy(text, data, size_bytes), size_bytes);
    size_t mesh_bytes = strlen(text);
    write_file(input_path, text, mesh_bytes);
    size_t materials_at = mesh_bytes + (mesh_bytes < size_bytes);
    write_file(materials_path, text + materials_at, size_bytes - materials_at);
    free(text);
    struct mesh mesh = {0};
    if (mesh_read(input_path, &(struct mesh_options){0}, &mesh, err) == GPUC_OK) {
        touch_value(&mesh.vertices.value);
        touch_value(&mesh.triangles.value);
        touch_value(&mesh.materials.value);
    }
    mesh_fini(&mesh);
}

static void read_dataset(const char *format, const uint8_t *data, size_t size_bytes,
                         struct failure *err)
{
    write_file(input_path, data, size_bytes);
    struct dataset dataset = {0};
    struct format_options options = {.format = format, .takes_bundle = true};
    options.dtype = size_bytes % 2 ? "f16" : NULL;
    if (format_read(input_path, &options, &dataset, err) == GPUC_OK)
        touch_value(&dataset.value);
    dataset_fini(&dataset);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const char *format = getenv("GPUC_FUZZ_FORMAT");
    require(format != NULL, "GPUC_FUZZ_FORMAT is not set");
    if (!*input_path)
        make_folder();
    struct failure err = {0};
    if (strcmp(format, "obj") == 0)
        read_mesh(data, size_bytes, &err);
    else
        read_dataset(format, data, size_bytes, &err);
    failure_clear(&err);
    return 0;
}
