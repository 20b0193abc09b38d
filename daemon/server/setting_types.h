/* The kinds of value that a setting can take. */
#pragma once

#include <stdbool.h>

struct setting_type {
    const char *placeholder; /* in --help; NULL if the flag needs no value */
    const char *phrase;      /* "X takes ..." */
    bool (*parse)(const char *text, void *field);
};

extern const struct setting_type setting_switch;    /* bool */
extern const struct setting_type setting_count;     /* int, at least 1 */
extern const struct setting_type setting_size;      /* uint64_t, in bytes */
extern const struct setting_type setting_host_size; /* the same, or 0, or a share of all memory */
extern const struct setting_type setting_seconds;   /* uint64_t, in milliseconds */
extern const struct setting_type setting_group;     /* gid_t */
extern const struct setting_type setting_features;  /* unsigned: bits of enum device_feature */
extern const struct setting_type setting_compile_mode; /* enum compile_mode */
extern const struct setting_type setting_path;         /* const char * */
extern const struct setting_type setting_name;         /* const char * */
