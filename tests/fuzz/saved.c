/* The input is a saved file, which a new engine finds, lists and loads. Its checksums
 * are put right first, or no change would get past them. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "embedded.h"
#include "target.h"

enum {
    SIZE_AT = 12,
    PREAMBLE_BYTES = 16,
};

static void put_checksum(uint8_t *file, size_t at)
{
    uint64_t checksum = XXH3_64bits(file, at);
    memcpy(file + at, &checksum, sizeof(checksum));
}

static void reseal(uint8_t *file, size_t size_bytes)
{
    uint32_t description_bytes;
    if (size_bytes < PREAMBLE_BYTES + sizeof(uint64_t))
        return;
    memcpy(&description_bytes, file + SIZE_AT, sizeof(description_bytes));
    size_t last = size_bytes - sizeof(uint64_t);
    if (description_bytes <= last - PREAMBLE_BYTES)
        put_checksum(file, PREAMBLE_BYTES + (size_t)description_bytes);
    put_checksum(file, last);
}

static void plant(const uint8_t *data, size_t size_bytes)
{
    uint8_t *file = malloc(size_bytes + 1);
    require(file != NULL, "out of memory");
    reseal(memcpy(file, data, size_bytes), size_bytes);
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/saved", embedded_folder());
    mkdir(path, S_IRWXU);
    snprintf(path, sizeof(path), "%s/saved/x", embedded_folder());
    write_file(path, file, size_bytes);
    free(file);
}

static void use_name(gpuc_connection *conn)
{
    static const char *const texts[] = {"x", "x(ones([2], dtype=i32), 1)", "x == x", "sort(x)"};
    for (size_t i = 0; i < sizeof(texts) / sizeof(*texts); i++) {
        gpuc_request request = {sizeof(request), .text = texts[i], .flags = GPUC_FETCH};
        require(gpuc_run(conn, &request, NULL, NULL) != GPUC_E_INTERNAL, texts[i]);
    }
    gpuc_value *value;
    if (gpuc_get(conn, "x", NULL, &value, NULL) == GPUC_OK)
        gpuc_value_free(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    plant(data, size_bytes);
    embedded_start();
    gpuc_connection *conn;
    gpuc_value *values;
    size_t n_values;
    require(embedded_connect(&conn, NULL) == GPUC_OK &&
                gpuc_name_list(conn, &values, &n_values, NULL) == GPUC_OK && n_values == 1,
            "the file has no name");
    gpuc_list_free(values);
    use_name(conn);
    gpuc_disconnect(conn);
    embedded_stop();
    return 0;
}
