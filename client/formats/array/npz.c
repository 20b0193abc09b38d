/* NumPy's .npz files: a zip archive with an NPY file for each array. A member that is stored is
 * mapped, not copied, and zlib unpacks one that is deflated. The directory is read here because
 * Debian's minizip misreads zip64, and libzip would load OpenSSL at each start of gpucli. */
#include <endian.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zlib.h>

#include "formats/array/bundle.h"
#include "formats/array/npy.h"

#define SUFFIX ".npy"
#define FAIL_DAMAGED(err) FAIL(err, GPUC_E_INVALID, "its zip archive is damaged or cut short")

/* The fixed parts of zip's records. */
enum {
    LOCAL_HEADER_BYTES = 30,
    ENTRY_BYTES = 46,
    END_BYTES = 22,
    END64_BYTES = 56,
    LOCATOR_BYTES = 20,
};

enum {
    STORED = 0,
    IS_ENCRYPTED = 1,
    ZIP64_FIELD = 1,
};

struct zip_member {
    struct byte_span name;
    uint64_t flags, method, checksum, size_bytes, packed_bytes, offset;
};

static uint64_t number_at(const char *record, size_t offset, size_t size_bytes)
{
    uint64_t number = 0;
    memcpy(&number, record + offset, size_bytes);
    return le64toh(number);
}

static bool holds(struct byte_span file, uint64_t offset, uint64_t size_bytes)
{
    return offset <= file.size && size_bytes <= file.size - offset;
}

/* NULL unless such a record is there, whole. */
static const char *record_at(struct byte_span file, uint64_t offset, const char *signature,
                             size_t size_bytes)
{
    bool found = holds(file, offset, size_bytes) && memcmp(file.bytes + offset, signature, 4) == 0;
    return found ? file.bytes + offset : NULL;
}

/* The record that says where the directory is ends the file, but for a comment. */
static gpuc_status find_directory(struct byte_span file, uint64_t *offset, uint64_t *count,
                                  struct failure *err)
{
    const char *end = NULL;
    for (size_t comment_bytes = 0; !end && comment_bytes <= UINT16_MAX; comment_bytes++)
        end = record_at(file, file.size - END_BYTES - comment_bytes, "PK\5\6", END_BYTES);
    if (!end)
        return FAIL_DAMAGED(err);
    const char *locator =
        record_at(file, (uint64_t)(end - file.bytes) - LOCATOR_BYTES, "PK\6\7", LOCATOR_BYTES);
    const char *end64 =
        locator ? record_at(file, number_at(locator, 8, 8), "PK\6\6", END64_BYTES) : NULL;
    *count = end64 ? number_at(end64, 32, 8) : number_at(end, 10, 2);
    *offset = end64 ? number_at(end64, 48, 8) : number_at(end, 16, 4);
    return *count <= file.size / ENTRY_BYTES ? GPUC_OK : FAIL_DAMAGED(err);
}

/* A number that is too large for its place has all its bits set, and is among the extra fields. */
static void widen(struct zip_member *member, struct byte_span extra)
{
    uint64_t at = 0;
    while (holds(extra, at, 4) && number_at(extra.bytes, at, 2) != ZIP64_FIELD)
        at += 4 + number_at(extra.bytes, at + 2, 2);
    at += 4;
    uint64_t *numbers[] = {&member->size_bytes, &member->packed_bytes, &member->offset};
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++)
        if (*numbers[i] == UINT32_MAX && holds(extra, at, 8)) {
            *numbers[i] = number_at(extra.bytes, at, 8);
            at += 8;
        }
}

/* Moves `offset` on to the directory's next entry. */
static gpuc_status read_entry(struct byte_span file, uint64_t *offset, struct zip_member *member,
                              struct failure *err)
{
    const char *entry = record_at(file, *offset, "PK\1\2", ENTRY_BYTES);
    if (!entry)
        return FAIL_DAMAGED(err);
    size_t name_bytes = number_at(entry, 28, 2), extra_bytes = number_at(entry, 30, 2);
    *offset += ENTRY_BYTES + name_bytes + extra_bytes + number_at(entry, 32, 2);
    if (*offset > file.size)
        return FAIL_DAMAGED(err);
    *member = (struct zip_member){
        .name = {entry + ENTRY_BYTES, name_bytes},
        .flags = number_at(entry, 8, 2),
        .method = number_at(entry, 10, 2),
        .checksum = number_at(entry, 16, 4),
        .packed_bytes = number_at(entry, 20, 4),
        .size_bytes = number_at(entry, 24, 4),
        .offset = number_at(entry, 42, 4),
    };
    widen(member, (struct byte_span){entry + ENTRY_BYTES + name_bytes, extra_bytes});
    return GPUC_OK;
}

/* Replaces `bytes` by the `size_bytes` that they unpack to. */
static gpuc_status unpack(struct dataset *dataset, struct byte_span *bytes, size_t size_bytes,
                          struct failure *err)
{
    if (size_bytes / DEFLATE_MAX_RATIO > bytes->size)
        return FAIL_DAMAGED(err);
    char *unpacked = dataset_alloc(dataset, size_bytes, 1);
    z_stream stream = {.next_in = (Bytef *)bytes->bytes, .next_out = (Bytef *)unpacked};
    if (!unpacked || inflateInit2(&stream, -MAX_WBITS) != Z_OK)
        return FAIL_MEMORY(err);
    int code = Z_OK;
    while (code == Z_OK) {
        stream.avail_in = (uInt)MIN(bytes->size - stream.total_in, UINT_MAX);
        stream.avail_out = (uInt)MIN(size_bytes - stream.total_out, UINT_MAX);
        code = inflate(&stream, Z_NO_FLUSH);
    }
    *bytes = (struct byte_span){unpacked, stream.total_out};
    inflateEnd(&stream);
    return code == Z_STREAM_END ? GPUC_OK : FAIL_DAMAGED(err);
}

static gpuc_status read_member(const struct reading *reading, struct byte_span file,
                               const struct zip_member *member, gpuc_array *array,
                               struct failure *err)
{
    if ((member->flags & IS_ENCRYPTED) ||
        (member->method != STORED && member->method != Z_DEFLATED))
        return FAIL(err, GPUC_E_UNSUPPORTED,
                    "it is encrypted, or compressed other than by deflate; save it with np.savez");
    const char *header = record_at(file, member->offset, "PK\3\4", LOCAL_HEADER_BYTES);
    if (!header)
        return FAIL_DAMAGED(err);
    uint64_t start =
        member->offset + LOCAL_HEADER_BYTES + number_at(header, 26, 2) + number_at(header, 28, 2);
    if (!holds(file, start, member->packed_bytes))
        return FAIL_DAMAGED(err);
    struct byte_span bytes = {file.bytes + start, member->packed_bytes};
    if (member->method == Z_DEFLATED)
        TRY(unpack(reading->dataset, &bytes, member->size_bytes, err));
    if (crc32_z(0, (const Bytef *)bytes.bytes, bytes.size) != member->checksum)
        return FAIL_DAMAGED(err);
    return npy_decode(reading, bytes, array, err);
}

static size_t stem_bytes(struct byte_span name)
{
    size_t stem = name.size - MIN(name.size, strlen(SUFFIX));
    return span_equals((struct byte_span){name.bytes + stem, name.size - stem}, SUFFIX) ? stem
                                                                                        : name.size;
}

bool npz_starts(struct byte_span head)
{
    const char *header = record_at(head, 0, "PK\3\4", LOCAL_HEADER_BYTES);
    if (!header)
        return false;
    struct byte_span name = {header + LOCAL_HEADER_BYTES, number_at(header, 26, 2)};
    return holds(head, LOCAL_HEADER_BYTES, name.size) && stem_bytes(name) < name.size;
}

gpuc_status npz_read(const struct reading *reading, struct failure *err)
{
    struct dataset *dataset = reading->dataset;
    dataset->mapping_bytes = reading->input.size_bytes;
    TRY(input_map(&reading->input, &dataset->mapping, err));
    struct byte_span file = {dataset->mapping, dataset->mapping_bytes};
    uint64_t offset, count;
    TRY(find_directory(file, &offset, &count, err));
    TRY(dataset_shape(dataset, GPUC_TABLE, count, err));
    dataset->is_bundle = true;
    for (gpuc_array *array = dataset->arrays; array < dataset->arrays + count; array++) {
        struct zip_member member;
        TRY(read_entry(file, &offset, &member, err));
        gpuc_status status = read_member(reading, file, &member, array, err);
        if (status != GPUC_OK)
            return FAIL(err, status, "'%s': %s", excerpt(member.name).text, failure_message(err));
        array->name = dataset_adopt(dataset, strndup(member.name.bytes, stem_bytes(member.name)));
        if (!array->name)
            return FAIL_MEMORY(err);
    }
    return bundle_sort(dataset->arrays, count, err);
}
