#pragma once

#include "ck_tile/host/device_memory.hpp"
#include "ck_tile/host/kernel_launch.hpp"

#include <vector>

namespace ck_tile::test {

/// A copy of a vector in device memory.
template <typename T>
class DeviceVector {
  public:
    explicit DeviceVector(const std::vector<T>& values) : memory_(values.size() * sizeof(T)) {
        memory_.ToDevice(values.data());
    }
    DeviceVector(std::size_t count, T value) : DeviceVector(std::vector<T>(count, value)) {}

    T* data() const { return static_cast<T*>(memory_.GetDeviceBuffer()); }
    std::vector<T> read() const {
        std::vector<T> values(memory_.GetBufferSize() / sizeof(T));
        memory_.FromDevice(values.data());
        return values;
    }

  private:
    DeviceMem memory_;
};

/// f(0), f(1), and so on.
inline std::vector<int> tabulate(int count, int (*f)(int)) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i) {
        values[i] = f(i);
    }
    return values;
}

/// Launches one block of whole warps.
template <typename Kernel, typename... Args>
void run_warps(index_t warps, Args... args) {
    launch_kernel(stream_config{}, make_kernel(Kernel{}, 1, warps * get_warp_size(), 0, args...));
}

} // namespace ck_tile::test
