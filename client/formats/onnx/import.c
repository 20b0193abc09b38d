#include "formats/onnx/import.h"

#include <stdarg.h>
#include <sys/mman.h>

enum {
    BLOCK_OVERHEAD_BYTES = 32,
    RELEASE_BYTES = 4 << 20,
    ROOM_FOR_EACH_BYTE = 8, /* an i64 may take one byte of the file */
};

void *import_alloc(struct onnx_import *import, size_t count, size_t size_bytes)
{
    size_t total_bytes;
    if (__builtin_mul_overflow(count, size_bytes, &total_bytes) ||
        import->room_bytes < BLOCK_OVERHEAD_BYTES ||
        total_bytes > import->room_bytes - BLOCK_OVERHEAD_BYTES) {
        failure_set(import->err, "it unpacks to far more memory than its size can account for");
        return NULL;
    }
    import->room_bytes -= total_bytes + BLOCK_OVERHEAD_BYTES;
    void *memory = dataset_alloc(import->reading->dataset, count, size_bytes);
    if (!memory)
        (void)FAIL_MEMORY(import->err);
    return memory;
}

gpuc_status import_account_for(struct onnx_import *import, uint64_t inode, uint64_t size_bytes)
{
    const uint64_t *inodes = (const uint64_t *)import->files.data;
    for (size_t i = import->files.size / sizeof(inode); i > 0; i--)
        if (inodes[i - 1] == inode)
            return GPUC_OK;
    import->room_bytes += ROOM_FOR_EACH_BYTE * size_bytes;
    return buffer_append(&import->files, &inode, sizeof(inode)) ? GPUC_OK
                                                                : FAIL_MEMORY(import->err);
}

struct unpacking {
    struct onnx_import *import;
    bool is_out_of_memory;
};

/* protobuf-c copies each weight, so the pages that it has been through are given back. */
static void *allocate(void *context, size_t size_bytes)
{
    struct unpacking *unpacking = context;
    struct onnx_import *import = unpacking->import;
    if (import->mapping && import->released_at - import->room_bytes > RELEASE_BYTES) {
        madvise(import->mapping, import->reading->input.size_bytes, MADV_DONTNEED);
        import->released_at = import->room_bytes;
    }
    void *memory = import_alloc(import, 1, size_bytes);
    unpacking->is_out_of_memory |= !memory;
    return memory;
}

static void keep(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

gpuc_status import_unpack(struct onnx_import *import, const ProtobufCMessageDescriptor *descriptor,
                          ProtobufCBinaryData bytes, void *message)
{
    struct unpacking unpacking = {import};
    ProtobufCAllocator allocator = {allocate, keep, &unpacking};
    ProtobufCMessage *unpacked =
        protobuf_c_message_unpack(descriptor, &allocator, bytes.len, bytes.data);
    memcpy(message, &unpacked, sizeof(void *));
    if (unpacked)
        return GPUC_OK;
    return unpacking.is_out_of_memory ? GPUC_E_MEMORY
                                      : FAIL_DAMAGED(import, "it is cut short, or is not ONNX");
}

void import_lack(struct onnx_import *import, const char *format, ...)
{
    char what[256], item[sizeof(what) + 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof(what), format, arguments);
    va_end(arguments);
    snprintf(item, sizeof(item), "; %s;", what);
    /* Each item stands between semicolons, so the last one's is also the next one's first. */
    size_t used = *import->lacks ? strlen(import->lacks) - 1 : 0;
    if (!strstr(import->lacks, item) && used + strlen(item) < sizeof(import->lacks))
        memcpy(import->lacks + used, item, strlen(item) + 1);
}
