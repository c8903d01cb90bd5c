#include "scale.hpp"

#include <cstdio>

int main() {
    using namespace consumer;
    std::printf("%s, %d lanes\n", backend_name(), get_warp_size());
    if (int devices = 0; hipGetDeviceCount(&devices) != hipSuccess || devices == 0) {
        return 77;
    }

    constexpr index_t count = 100;
    half_t values[count];
    for (index_t i = 0; i < count; ++i) {
        values[i] = type_convert<half_t>(i);
    }
    DeviceMem memory(sizeof(values));
    memory.ToDevice(values);
    auto* x = static_cast<half_t*>(memory.GetDeviceBuffer());
    doubled(x, count);
    scale(x, count, 3);
    memory.FromDevice(values);
    for (index_t i = 0; i < count; ++i) {
        if (type_convert<index_t>(values[i]) != 6 * i) {
            return 1;
        }
    }
}
