/* Faults that tests ask of each mock device, through GPUC_MOCK_FAULT in the daemon's environment:
 *
 *     memory:N[:COUNT]   after N allocations, the next COUNT fail (by default, all)
 *     stall:N[:MS]       after N steps, each takes MS milliseconds longer (by default, an hour)
 *     vanish:N           after N steps, the next one and every later call find the device gone */
#pragma once

#include "base/error.h"

enum fault_kind {
    FAULT_NONE,
    FAULT_MEMORY,
    FAULT_STALL,
    FAULT_VANISH,
};

struct mock_fault {
    enum fault_kind kind;
    uint64_t after, amount;
    uint64_t calls; /* so far, of those that the kind counts */
};

/* Reads the environment. */
enum status fault_init(struct mock_fault *fault, struct error *err);

/* One of these comes before each call of a backend, and gives the failure that is due, if any. */
enum status fault_on_allocate(struct mock_fault *fault, struct error *err);
enum status fault_on_step(struct mock_fault *fault, struct error *err);
enum status fault_on_transfer(const struct mock_fault *fault, struct error *err);
