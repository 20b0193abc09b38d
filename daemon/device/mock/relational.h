/* The mock's steps behind grouping and joining. */
#pragma once

#include "device/mock/interpreter.h"

enum status mock_aggregate(struct interpreter *in);
enum status mock_hash_insert(struct interpreter *in);
enum status mock_hash_find(struct interpreter *in);
