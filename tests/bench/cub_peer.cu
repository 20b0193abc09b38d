// CUB's device-wide primitives behind a C interface, for cub.py. The library holds one piece of
// work at a time, with its inputs resident and its scratch memory allocated beforehand.
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/sequence.h>

#include <cstdint>
#include <memory>

namespace {

enum Kind { FILTER, CUMSUM, SORT, ARGSORT };

struct Work {
    Kind kind;
    int length;
    thrust::device_vector<int32_t> input, output, positions, spare;
    thrust::device_vector<uint8_t> mask, scratch;

    // Without `memory`, only sets `size_bytes` to how much is needed.
    cudaError_t call(void *memory, size_t &size_bytes)
    {
        int32_t *in = input.data().get(), *out = output.data().get();
        switch (kind) {
        case FILTER:
            return cub::DeviceSelect::Flagged(memory, size_bytes, in, mask.data().get(), out,
                                              spare.data().get(), length);
        case CUMSUM:
            return cub::DeviceScan::InclusiveSum(memory, size_bytes, reinterpret_cast<float *>(in),
                                                 reinterpret_cast<float *>(out), length);
        case SORT:
            return cub::DeviceRadixSort::SortKeys(memory, size_bytes, in, out, length);
        case ARGSORT:
            return cub::DeviceRadixSort::SortPairs(memory, size_bytes, in, spare.data().get(),
                                                   positions.data().get(), out, length);
        }
        return cudaErrorInvalidValue;
    }
};

std::unique_ptr<Work> work;

} // namespace

// Each gives a cudaError_t. `input` has elements of 4 bytes, and `mask` may be null.
extern "C" int peer_load(int kind, const int32_t *input, const uint8_t *mask, int length)
try {
    work.reset(new Work{Kind(kind), length});
    work->input.assign(input, input + length);
    if (mask)
        work->mask.assign(mask, mask + length);
    for (auto *array : {&work->output, &work->positions, &work->spare})
        array->resize(length);
    thrust::sequence(work->positions.begin(), work->positions.end());
    size_t size_bytes = 0;
    cudaError_t status = work->call(nullptr, size_bytes);
    work->scratch.resize(size_bytes);
    return status;
} catch (const std::exception &) {
    return cudaErrorMemoryAllocation;
}

extern "C" int peer_enqueue()
{
    size_t size_bytes = work->scratch.size();
    return work->call(work->scratch.data().get(), size_bytes);
}

extern "C" int peer_wait()
{
    return cudaDeviceSynchronize();
}

extern "C" int peer_sample(int32_t *into, int count, int stride)
{
    return cudaMemcpy2D(into, sizeof(*into), work->output.data().get(), stride * sizeof(*into),
                        sizeof(*into), count, cudaMemcpyDeviceToHost);
}

extern "C" int peer_unload()
{
    work.reset();
    return cudaSuccess;
}
