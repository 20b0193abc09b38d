#include "device/opencl/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/opencl/opencl.h"

enum {
    NAME_MAX_BYTES = 256
};

/* The packed form is an array of these: each kernel, followed by its parameters. */
struct record {
    char name[NAME_MAX_BYTES];
    int n_params; /* of a kernel */
    enum user_param_kind kind;
    enum type type;
    int width;
    char type_name[NAME_MAX_BYTES]; /* of a parameter, without its star */
};

static const char *const TYPE_NAMES[TYPE_COUNT] = {
    [TYPE_I8] = "char",  [TYPE_I16] = "short",  [TYPE_I32] = "int",    [TYPE_I64] = "long",
    [TYPE_U8] = "uchar", [TYPE_U16] = "ushort", [TYPE_U32] = "uint",   [TYPE_U64] = "ulong",
    [TYPE_F16] = "half", [TYPE_F32] = "float",  [TYPE_F64] = "double", [TYPE_BOOL] = "bool",
};

static const struct {
    int width;
    const char *suffix;
} WIDTHS[] = {{1, ""}, {2, "2"}, {3, "3"}, {4, "4"}, {8, "8"}, {16, "16"}};

static void recognize_type(struct record *param)
{
    param->width = 1;
    for (enum type type = TYPE_BOOL; type <= TYPE_F64; type++) {
        size_t length = TYPE_NAMES[type] ? strlen(TYPE_NAMES[type]) : 0;
        if (length == 0 || strncmp(param->type_name, TYPE_NAMES[type], length) != 0)
            continue;
        for (size_t index = 0; index < ARRAY_LEN(WIDTHS); index++)
            if (strcmp(param->type_name + length, WIDTHS[index].suffix) == 0) {
                param->type = type;
                param->width = WIDTHS[index].width;
            }
    }
}

/* An image is global too, but no pointer: it counts as a value of no known type. */
static enum user_param_kind param_kind(cl_kernel_arg_address_qualifier space,
                                       cl_kernel_arg_type_qualifier qualifiers, bool is_pointer)
{
    if (!is_pointer)
        return USER_PARAM_VALUE;
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        return USER_PARAM_LOCAL;
    if (space == CL_KERNEL_ARG_ADDRESS_CONSTANT || qualifiers & CL_KERNEL_ARG_TYPE_CONST)
        return USER_PARAM_INPUT;
    return USER_PARAM_RESULT;
}

static cl_int read_param(cl_kernel kernel, cl_uint index, struct record *param)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    const struct {
        cl_kernel_arg_info name;
        size_t size_bytes;
        void *value;
    } queries[] = {
        {CL_KERNEL_ARG_NAME, sizeof param->name, param->name},
        {CL_KERNEL_ARG_TYPE_NAME, sizeof param->type_name, param->type_name},
        {CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space},
        {CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers},
    };
    for (size_t query = 0; query < ARRAY_LEN(queries); query++) {
        cl_int code = clGetKernelArgInfo(kernel, index, queries[query].name,
                                         queries[query].size_bytes, queries[query].value, NULL);
        if (code != CL_SUCCESS)
            return code;
    }
    /* A pointer under a typedef has no star, but still has its address space. */
    bool is_image = strstr(param->type_name, "image") && !strchr(param->type_name, '*');
    param->kind =
        param_kind(space, qualifiers, space != CL_KERNEL_ARG_ADDRESS_PRIVATE && !is_image);
    param->type_name[strcspn(param->type_name, "*")] = '\0';
    recognize_type(param);
    return CL_SUCCESS;
}

static cl_int pack_kernel(cl_kernel kernel, struct text *packed)
{
    struct record head = {0};
    cl_uint n_params = 0;
    cl_int code =
        clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof head.name, head.name, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof n_params, &n_params, NULL);
    head.n_params = (int)n_params;
    text_append(packed, &head, sizeof head);
    for (cl_uint index = 0; code == CL_SUCCESS && index < n_params; index++) {
        struct record param = {0};
        code = read_param(kernel, index, &param);
        text_append(packed, &param, sizeof param);
    }
    return code;
}

static cl_int pack_kernels(cl_program program, cl_uint count, struct text *packed)
{
    cl_kernel *kernels = calloc(count, sizeof *kernels);
    if (!kernels)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code = clCreateKernelsInProgram(program, count, kernels, NULL);
    cl_uint n_created = code == CL_SUCCESS ? count : 0;
    for (cl_uint index = 0; index < n_created; index++) {
        object_counted(kernels[index]);
        if (code == CL_SUCCESS)
            code = pack_kernel(kernels[index], packed);
        release_kernel(kernels[index]);
    }
    free(kernels);
    return packed->failed ? CL_OUT_OF_HOST_MEMORY : code;
}

/* Drivers name a type as the source does. To learn what a typedef stands for, an empty kernel is
 * added whose required group size spells the answer: 1 + the type, and 1 + the width's place.
 * It has a parameter because NVIDIA's assembler refuses the description of a kernel with none. */
static void write_probe(const struct opencl *cl, const char *type_name, size_t number,
                        struct text *source)
{
    text_printf(source, "\n__kernel __attribute__((reqd_work_group_size(");
    for (int axis = 0; axis < 2; axis++) {
        text_printf(source, "1");
        for (enum type type = TYPE_I8; type <= TYPE_F64; type++) {
            if (!TYPE_NAMES[type] || (type == TYPE_F64 && !cl->facts.has_fp64))
                continue;
            for (size_t index = 0; index < (type == TYPE_F16 ? 1 : ARRAY_LEN(WIDTHS)); index++)
                text_printf(source, " + %zu * __builtin_types_compatible_p(%s, %s%s)",
                            axis == 0 ? (size_t)type : index, type_name, TYPE_NAMES[type],
                            WIDTHS[index].suffix);
        }
        text_printf(source, ", ");
    }
    text_printf(source, "1))) void gpuc_probe_%zu(int gpuc_unused) {}\n", number);
}

static void read_probe(const struct opencl *cl, cl_program program, size_t number,
                       struct record *param)
{
    char name[48];
    snprintf(name, sizeof name, "gpuc_probe_%zu", number);
    cl_kernel kernel = object_counted(clCreateKernel(program, name, NULL));
    size_t answer[3] = {0};
    if (kernel)
        clGetKernelWorkGroupInfo(kernel, cl->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof answer,
                                 answer, NULL);
    release_kernel(kernel);
    if (answer[0] - 1 <= TYPE_F64 && answer[1] - 1 < ARRAY_LEN(WIDTHS)) {
        param->type = (enum type)(answer[0] - 1);
        param->width = WIDTHS[answer[1] - 1].width;
    }
}

static bool needs_probe(const struct record *record)
{
    return record->type == TYPE_NONE && *record->type_name &&
           strcmp(record->type_name, "void") != 0 &&
           strncmp(record->type_name, "struct ", strlen("struct ")) != 0;
}

/* If the probes do not compile, the types stay unknown. */
static void resolve_typedefs(struct opencl *cl, const struct compilation *compilation,
                             struct record *records, size_t count)
{
    struct text source = {0};
    text_append(&source, compilation->source.data, compilation->source.length);
    for (size_t index = 0; index < count; index++)
        if (needs_probe(&records[index]))
            write_probe(cl, records[index].type_name, index, &source);

    cl_program program = NULL;
    struct error ignored = {0};
    if (!source.failed && source.length > compilation->source.length)
        compile_source(cl, &source, text_string(&compilation->options), &program, &ignored);
    for (size_t index = 0; program && index < count; index++)
        if (needs_probe(&records[index]))
            read_probe(cl, program, index, &records[index]);
    release_program(program);
    error_clear(&ignored);
    text_fini(&source);
}

enum status signatures_pack(struct opencl *cl, const struct compilation *compilation,
                            struct text *packed, struct error *err)
{
    size_t count = 0;
    cl_int code =
        clGetProgramInfo(compilation->built, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL);
    if (code == CL_SUCCESS && count == 0)
        return FAIL(err, E_COMPILE, "the source defines no kernel");
    if (code == CL_SUCCESS)
        code = pack_kernels(compilation->built, (cl_uint)count, packed);
    if (code == CL_INVALID_VALUE)
        return FAIL(err, E_COMPILE, "a kernel, parameter or type has a name longer than %d bytes",
                    NAME_MAX_BYTES - 1);
    TRY(opencl_check(cl, code, "describe a kernel's parameters", err));
    resolve_typedefs(cl, compilation, (struct record *)packed->data,
                     packed->length / sizeof(struct record));
    return OK;
}

static bool unpack_kernel(const struct record *head, struct user_program *program,
                          struct user_kernel *kernel)
{
    struct arena *arena = user_program_arena(program);
    struct user_param *params = arena_array(arena, (size_t)head->n_params + 1, sizeof *params);
    const char *name = arena_copy(arena, head->name, strlen(head->name));
    if (!params || !name)
        return false;
    *kernel = (struct user_kernel){program, name, head->n_params, params};
    for (const struct record *record = head + 1; record <= head + head->n_params; record++) {
        name = arena_copy(arena, record->name, strlen(record->name));
        if (!name)
            return false;
        *params++ = (struct user_param){name, record->kind, record->type, record->width};
    }
    return true;
}

enum status signatures_unpack(const struct text *packed, struct user_program *program,
                              struct error *err)
{
    const struct record *records = (const struct record *)packed->data;
    size_t n_records = packed->length / sizeof *records;
    struct user_kernel *kernels =
        arena_array(user_program_arena(program), n_records, sizeof *kernels);
    if (!kernels)
        return FAIL_MEMORY(err);
    int count = 0;
    for (size_t index = 0; index < n_records; index += 1 + (size_t)records[index].n_params)
        if (!unpack_kernel(&records[index], program, &kernels[count++]))
            return FAIL_MEMORY(err);
    program->kernels = kernels;
    program->n_kernels = count;
    return OK;
}
