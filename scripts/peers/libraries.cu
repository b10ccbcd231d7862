// Times CUB, cuFFT and cuSPARSE on the work of the bench/ scenes.
//
// Each line of its output is a name and a rate, in elements a second. A rate is from the median of several batches,
// between CUDA events. Plans and scratch memory are made beforehand, and the data stays on the card.
#include <cufft.h>
#include <cusparse.h>
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/remove.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform.h>
#include <thrust/unique.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <vector>

namespace {

template <typename T> using Array = thrust::device_vector<T>;

template <typename T> T *pointer(Array<T> &array) { return thrust::raw_pointer_cast(array.data()); }

// All three libraries return zero for success.
template <typename Status> void check(Status status) {
    if (static_cast<int>(status) != 0) {
        std::fprintf(stderr, "a CUDA library returned the error %d\n", static_cast<int>(status));
        std::exit(1);
    }
}

template <typename Work> void report(const char *name, double elements, Work work) {
    constexpr int BATCHES = 9;
    constexpr int RUNS = 50;
    cudaEvent_t start;
    cudaEvent_t end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    std::vector<float> milliseconds(BATCHES);
    for (float &time : milliseconds) {
        check(cudaEventRecord(start));
        for (int run = 0; run < RUNS; run++) {
            work();
        }
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&time, start, end));
    }
    std::sort(milliseconds.begin(), milliseconds.end());
    std::printf("%s %g\n", name, 1e3 * RUNS * elements / milliseconds[BATCHES / 2]);
}

// SplitMix64.
__host__ __device__ uint64_t random_bits(uint64_t index) {
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

struct RandomWord {
    __host__ __device__ uint32_t operator()(uint64_t index) const { return random_bits(index) >> 32; }
};

struct RandomFraction {
    __host__ __device__ float operator()(uint64_t index) const { return (random_bits(index) >> 40) / 16777216.0F; }
};

template <typename T, typename Generator> Array<T> generated(size_t count, Generator generator) {
    Array<T> array(count);
    thrust::tabulate(array.begin(), array.end(), generator);
    return array;
}

// CUB is called once to ask for its scratch memory, and then with it.
template <typename Call> void report_cub(const char *name, int count, Call call) {
    size_t bytes = 0;
    check(call(nullptr, bytes));
    Array<char> scratch(bytes);
    report(name, count, [&] { check(call(pointer(scratch), bytes)); });
}

void time_cub() {
    constexpr int COUNT = 1 << 26;
    auto keys = generated<uint32_t>(COUNT, RandomWord());
    auto fractions = generated<float>(COUNT, RandomFraction());
    Array<uint32_t> words(COUNT);
    Array<float> floats(COUNT);
    report_cub("sum", COUNT, [&](void *scratch, size_t &bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, pointer(fractions), pointer(floats), COUNT);
    });
    report_cub("scan", COUNT, [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::InclusiveSum(scratch, bytes, pointer(keys), pointer(words), COUNT);
    });
    report_cub("sort", COUNT, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(scratch, bytes, pointer(keys), pointer(words), COUNT);
    });
    report_cub("sort-pairs", COUNT, [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, pointer(keys), pointer(words), pointer(fractions),
                                               pointer(floats), COUNT);
    });
}

using Complex = thrust::complex<float>;

struct RandomComplex {
    __host__ __device__ Complex operator()(uint64_t index) const { return Complex(RandomFraction()(index), 0); }
};

struct Product {
    __host__ __device__ Complex operator()(Complex a, Complex b) const { return a * b; }
};

// A real transform, a product with the kernel's spectrum, and the inverse. No rule is applied.
void time_convolution(const char *name, int side, int axes) {
    std::vector<int> sides(axes, side);
    size_t cells = 1;
    for (int axis = 0; axis < axes; axis++) {
        cells *= side;
    }
    const size_t frequencies = cells / side * (side / 2 + 1);
    auto field = generated<float>(cells, RandomFraction());
    auto kernel = generated<Complex>(frequencies, RandomComplex());
    Array<Complex> spectrum(frequencies);
    Array<float> sums(cells);
    auto *raw_spectrum = reinterpret_cast<cufftComplex *>(pointer(spectrum));
    cufftHandle forward;
    cufftHandle inverse;
    check(cufftPlanMany(&forward, axes, sides.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_R2C, 1));
    check(cufftPlanMany(&inverse, axes, sides.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2R, 1));
    report(name, cells, [&] {
        check(cufftExecR2C(forward, pointer(field), raw_spectrum));
        thrust::transform(thrust::cuda::par_nosync, spectrum.begin(), spectrum.end(), kernel.begin(), spectrum.begin(),
                          Product());
        check(cufftExecC2R(inverse, raw_spectrum, pointer(sums)));
    });
    check(cufftDestroy(forward));
    check(cufftDestroy(inverse));
}

constexpr int SCALE = 21;
constexpr int VERTICES = 1 << SCALE;

// An edge has its row in the high word and its column in the low. Each odd one is the one before it, reversed.
struct KroneckerEdge {
    __host__ __device__ uint64_t operator()(uint64_t index) const {
        uint64_t row = 0;
        uint64_t column = 0;
        for (int level = 0; level < SCALE; level++) {
            const float luck = RandomFraction()(index / 2 * SCALE + level);
            const int quadrant = (luck >= 0.57F) + (luck >= 0.76F) + (luck >= 0.95F);
            row = 2 * row + quadrant / 2;
            column = 2 * column + quadrant % 2;
        }
        return index % 2 == 0 ? (row << 32) | column : (column << 32) | row;
    }
};

struct IsLoop {
    __host__ __device__ bool operator()(uint64_t edge) const { return (edge >> 32) == (edge & 0xffffffff); }
};

struct FirstEdgeOfRow {
    __host__ __device__ uint64_t operator()(uint64_t row) const { return row << 32; }
};

struct Column {
    __host__ __device__ int operator()(uint64_t edge) const { return edge & 0xffffffff; }
};

struct Difference {
    __host__ __device__ int operator()(int a, int b) const { return a - b; }
};

struct Renumbered {
    const int *places;
    __host__ __device__ uint64_t operator()(uint64_t edge) const {
        return (static_cast<uint64_t>(places[edge >> 32]) << 32) | places[edge & 0xffffffff];
    }
};

Array<int> row_starts(const Array<uint64_t> &edges) {
    const auto firsts = generated<uint64_t>(VERTICES + 1, FirstEdgeOfRow());
    Array<int> starts(VERTICES + 1);
    thrust::lower_bound(edges.begin(), edges.end(), firsts.begin(), firsts.end(), starts.begin());
    return starts;
}

// With an edge factor of 16, and the vertices by falling degree, which suits cuSPARSE best.
Array<uint64_t> kronecker_graph() {
    auto edges = generated<uint64_t>(size_t{32} * VERTICES, KroneckerEdge());
    edges.erase(thrust::remove_if(edges.begin(), edges.end(), IsLoop()), edges.end());
    thrust::sort(edges.begin(), edges.end());
    edges.erase(thrust::unique(edges.begin(), edges.end()), edges.end());

    const auto starts = row_starts(edges);
    Array<int> negated_degrees(VERTICES);
    thrust::transform(starts.begin(), starts.end() - 1, starts.begin() + 1, negated_degrees.begin(), Difference());
    Array<int> order(VERTICES);
    thrust::sequence(order.begin(), order.end());
    thrust::sort_by_key(negated_degrees.begin(), negated_degrees.end(), order.begin());
    Array<int> places(VERTICES);
    const thrust::counting_iterator<int> numbers(0);
    thrust::scatter(numbers, numbers + VERTICES, order.begin(), places.begin());
    thrust::transform(edges.begin(), edges.end(), edges.begin(), Renumbered{pointer(places)});
    thrust::sort(edges.begin(), edges.end());
    return edges;
}

void time_sparse_product() {
    const auto edges = kronecker_graph();
    auto starts = row_starts(edges);
    Array<int> columns(edges.size());
    thrust::transform(edges.begin(), edges.end(), columns.begin(), Column());
    Array<float> weights(edges.size(), 1.0F);
    auto ranks = generated<float>(VERTICES, RandomFraction());
    Array<float> sums(VERTICES);

    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t input;
    cusparseDnVecDescr_t output;
    check(cusparseCreate(&handle));
    check(cusparseCreateCsr(&matrix, VERTICES, VERTICES, edges.size(), pointer(starts), pointer(columns),
                            pointer(weights), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            CUDA_R_32F));
    check(cusparseCreateDnVec(&input, VERTICES, pointer(ranks), CUDA_R_32F));
    check(cusparseCreateDnVec(&output, VERTICES, pointer(sums), CUDA_R_32F));
    const float one = 1;
    const float zero = 0;
    const auto call = [&](auto function, auto *last) {
        check(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, input, &zero, output, CUDA_R_32F,
                       CUSPARSE_SPMV_ALG_DEFAULT, last));
    };
    size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    Array<char> scratch(bytes);
    call(cusparseSpMV_preprocess, pointer(scratch));
    report("pagerank", edges.size(), [&] { call(cusparseSpMV, pointer(scratch)); });
}

} // namespace

int main() {
    time_cub();
    time_convolution("lenia", 8192, 2);
    time_convolution("wide-lenia", 4096, 2);
    time_convolution("volume", 256, 3);
    time_sparse_product();
}
