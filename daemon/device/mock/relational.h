/* The mock's steps behind grouping and joining. */
#pragma once

#include "device/mock/interpreter.h"

enum status mock_aggregate(struct mock_interpreter *in);
enum status mock_hash_insert(struct mock_interpreter *in);
enum status mock_hash_find(struct mock_interpreter *in);
