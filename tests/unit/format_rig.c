#include "format_rig.h"

#include <stdlib.h>
#include <zlib.h>

const char *rig_notes;

static struct byte_buffer datasets;

static void free_datasets(void)
{
    struct dataset *all = (struct dataset *)datasets.data;
    for (size_t i = 0; i < datasets.size / sizeof(*all); i++)
        dataset_fini(&all[i]);
    free(buffer_take(&datasets));
}

TCase *rig_case(Suite *suite, const char *name)
{
    TCase *tcase = tcase_create(name);
    tcase_set_timeout(tcase, 60);
    tcase_add_checked_fixture(tcase, NULL, free_datasets);
    suite_add_tcase(suite, tcase);
    return tcase;
}

static void on_note(const char *path, const char *message)
{
    (void)path;
    rig_notes = test_format("%s%s\n", rig_notes, message);
}

static gpuc_status try_load(const char *path, const struct format_options *options,
                            gpuc_value *value, struct failure *err)
{
    struct format_options noting = options ? *options : (struct format_options){0};
    noting.note = on_note;
    rig_notes = "";
    struct dataset dataset;
    gpuc_status status = format_read(path, &noting, &dataset, err);
    ck_assert(buffer_append(&datasets, &dataset, sizeof(dataset)));
    *value = dataset.value;
    return status;
}

const gpuc_value *load(const char *path, const struct format_options *options)
{
    struct failure err = {0};
    gpuc_value *value = test_keep(malloc(sizeof(*value)));
    gpuc_status status = try_load(path, options, value, &err);
    ck_assert_msg(status == GPUC_OK, "%s", failure_message(&err));
    return value;
}

const char *load_failure(const char *path, const struct format_options *options)
{
    struct failure err = {0};
    gpuc_value value;
    gpuc_status status = try_load(path, options, &value, &err);
    ck_assert_msg(status != GPUC_OK, "%s was read as %s", path, type_text(&value));
    return test_format("%s", failure_message(&err));
}

const char *save(const char *name, const gpuc_value *value, const struct format_options *options)
{
    struct failure err = {0};
    gpuc_status status = format_write(temp_path(name), options ? options : OPTIONS(0), value, &err);
    ck_assert_msg(status == GPUC_OK, "%s", failure_message(&err));
    return temp_path(name);
}

const char *save_failure(const char *name, const gpuc_value *value)
{
    struct failure err = {0};
    ck_assert_int_ne(format_write(temp_path(name), OPTIONS(0), value, &err), GPUC_OK);
    return test_format("%s", failure_message(&err));
}

const gpuc_value *value_of(gpuc_array array)
{
    gpuc_array *copy = test_keep(malloc(sizeof(*copy)));
    gpuc_value *value = test_keep(malloc(sizeof(*value)));
    *copy = array;
    *value = (gpuc_value){.kind = GPUC_ARRAY, .n_arrays = 1, .arrays = copy};
    return value;
}

const char *gunzip(const char *path)
{
    gzFile file = gzopen(path, "rb");
    ck_assert_msg(file && !gzdirect(file), "%s is not gzipped", path);
    struct byte_buffer text = {0};
    char chunk[4096];
    for (int size; (size = gzread(file, chunk, sizeof(chunk))) > 0;)
        ck_assert(buffer_append(&text, chunk, (size_t)size));
    gzclose(file);
    ck_assert(buffer_append(&text, "", 1));
    return test_keep(text.data);
}

const char *csv_file(const char *text)
{
    return temp_file("in.csv", text, strlen(text));
}

const char *as_csv(const gpuc_value *value, const struct format_options *options)
{
    return file_read(save("out.csv", value, options), NULL);
}

const char *column_types(const gpuc_value *table)
{
    const char *text = "";
    for (size_t i = 0; i < table->n_arrays; i++)
        text = test_format("%s%s%s", text, i ? " " : "", gpuc_type_name(table->arrays[i].type));
    return text;
}
