// The examples' data: random inputs, and outputs that show a missed or a stray store.
#pragma once

#include "ck_tile/host.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <thread>
#include <vector>

namespace example {

/// No input or result consists of this byte: as a 16-bit or 32-bit float it is a NaN.
inline constexpr unsigned char poison = 0xFF;

template <typename T>
bool is_poisoned(T value) {
    const auto* const bytes = reinterpret_cast<const unsigned char*>(&value);
    return std::count(bytes, bytes + sizeof(T), poison) == sizeof(T);
}

/// Each element is a hash of its position and the seed, so any number of threads give the same
/// data. Wider floats lie in [-4, 4); 8-bit types take every code but the poison.
template <typename T>
void fill_random(ck_tile::HostTensor<T>& tensor, std::uint64_t seed) {
    constexpr std::size_t block_size = 65536;
    const auto fill = [data = tensor.data(), size = tensor.size(), seed](std::size_t block) {
        const std::size_t end = std::min(size, (block + 1) * block_size);
        for (std::size_t i = block * block_size; i < end; ++i) {
            std::uint64_t x = (i + 1 + (seed << 40)) * 0x9E3779B97F4A7C15;
            x = ((x ^ x >> 31) * 0xD6E8FEB86659FD93) >> 40;
            if constexpr (sizeof(T) == 1) {
                data[i] = ck_tile::bit_cast<T>(static_cast<unsigned char>(x % poison));
            } else {
                data[i] = ck_tile::type_convert<T>(static_cast<int>(x) * 0x1p-21F - 4);
            }
        }
    };
    ck_tile::make_ParallelTensorFunctor(fill,
                                        ck_tile::integer_divide_ceil(tensor.size(), block_size))(
        std::thread::hardware_concurrency());
}

/// A copy of a tensor on the device, which starts `offset` elements into its allocation.
template <typename T>
class device_input {
  public:
    device_input(const ck_tile::HostTensor<T>& tensor, std::size_t offset)
        : memory_((offset + tensor.size()) * sizeof(T)),
          data_(static_cast<T*>(memory_.GetDeviceBuffer()) + offset) {
        HIP_CHECK_ERROR(
            hipMemcpy(data_, tensor.data(), tensor.size() * sizeof(T), hipMemcpyHostToDevice));
    }
    const T* data() const { return data_; }

  private:
    ck_tile::DeviceMem memory_;
    T* data_;
};

/// Poisoned device memory for `size` elements, with a margin on both sides.
template <typename T>
class device_output {
  public:
    device_output(std::size_t size, std::size_t offset)
        : before_(margin + offset), memory_((before_ + size + margin) * sizeof(T)) {
        HIP_CHECK_ERROR(hipMemset(memory_.GetDeviceBuffer(), poison, memory_.GetBufferSize()));
    }
    T* data() const { return static_cast<T*>(memory_.GetDeviceBuffer()) + before_; }

    bool has_clean_margins() const {
        std::vector<unsigned char> bytes((before_ + margin) * sizeof(T));
        const std::size_t front = before_ * sizeof(T), back = margin * sizeof(T);
        const char* const end =
            static_cast<char*>(memory_.GetDeviceBuffer()) + memory_.GetBufferSize();
        memory_.FromDevice(bytes.data(), front);
        HIP_CHECK_ERROR(hipMemcpy(&bytes[front], end - back, back, hipMemcpyDeviceToHost));
        return bytes == std::vector(bytes.size(), poison);
    }

    /// Whether it holds exactly the bits of `expected` and the margins are untouched. Prints the
    /// verdict, and the first difference.
    bool report(const ck_tile::HostTensor<T>& expected) const {
        std::vector<unsigned char> bytes(memory_.GetBufferSize());
        memory_.FromDevice(bytes.data());
        const unsigned char* const begin = bytes.data() + before_ * sizeof(T);
        const unsigned char* const end = begin + expected.size() * sizeof(T);
        const auto* const wanted = reinterpret_cast<const unsigned char*>(expected.data());

        const bool equal = std::equal(begin, end, wanted);
        if (!equal) {
            std::fprintf(stderr, "error: element %zu differs from the CPU's\n",
                         (std::mismatch(begin, end, wanted).first - begin) / sizeof(T));
        }
        const bool contained = has_clean_margins();
        if (!contained) {
            std::fprintf(stderr, "error: the kernel wrote outside its output\n");
        }
        std::printf("valid:%c\n", equal && contained ? 'y' : 'n');
        return equal && contained;
    }

  private:
    static constexpr std::size_t margin = 256;
    std::size_t before_;
    ck_tile::DeviceMem memory_;
};

} // namespace example
