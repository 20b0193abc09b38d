/* The state of one ONNX file as it becomes a model: the text of a function, and its weights.
 *
 * What gpuc lacks does not end an import. It is noted, so that one message can list it all. */
#pragma once

#include <stdio.h>

#include "formats/codec.h"
#include "formats/onnx/onnx.pb-c.h"

enum {
    ONNX_FIRST_OPSET = 7,
    ONNX_LAST_OPSET = 29,
};

struct onnx_import {
    const struct reading *reading;
    struct failure *err;
    void *mapping;            /* of the file, while it is unpacked */
    uint64_t room_bytes;      /* that may yet be allocated */
    uint64_t released_at;     /* `room_bytes` when the mapping's pages were last given back */
    struct byte_buffer files; /* the inode numbers of those that have added to the room */
    const Onnx__Model *model;
    gpuc_type float_type; /* what f32 becomes */
    FILE *out;            /* the text */
    int n_variables;
    int depth;                  /* of graphs and functions */
    struct byte_buffer weights; /* of gpuc_array; the text calls number i `wi` */
    struct linear *linears;
    bool is_quantised;
    char lacks[4096];
};

/* Zeroed memory that lasts as long as the dataset. A file may ask for only so much of it. NULL
 * after recording a failure, whose status is GPUC_E_MEMORY. */
void *import_alloc(struct onnx_import *import, size_t count, size_t size_bytes);
/* Makes room in proportion to a file's size, unless that was done before. */
gpuc_status import_account_for(struct onnx_import *import, uint64_t inode, uint64_t size_bytes);
/* Gives a message in such memory. */
gpuc_status import_unpack(struct onnx_import *import, const ProtobufCMessageDescriptor *descriptor,
                          ProtobufCBinaryData bytes, void *message);
void import_lack(struct onnx_import *import, const char *format, ...) PRINTF_LIKE(2, 3);

#define FAIL_DAMAGED(import, ...) FAIL((import)->err, GPUC_E_INVALID, "it is damaged: " __VA_ARGS__)
/* A text from the file, for a message. */
#define SHOWN(string) (excerpt(span_of(string)).text)
