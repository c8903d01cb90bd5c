#pragma once

#include <cstddef>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

namespace ck_tile::detail {

/// The number of cheap per-element steps that repays starting a thread.
inline constexpr std::size_t elementwise_grain = std::size_t{1} << 16;

/// Calls f(begin, end) on disjoint ranges that cover [0, count), one per host thread, and returns
/// when all are done. No range is shorter than `grain` unless it is the only one. `max_threads` of
/// 0 means one per core. If calls throw, the exception of the lowest range is rethrown.
template <typename F>
void parallel_for(std::size_t count, F&& f, std::size_t grain = 1, std::size_t max_threads = 0) {
    if (count == 0) {
        return;
    }
    std::size_t parts = grain > 1 ? count / grain : count;
    if (parts > 1) {
        const std::size_t limit =
            max_threads != 0 ? max_threads : std::thread::hardware_concurrency();
        parts = parts < limit ? parts : limit;
    }
    if (parts <= 1) {
        f(std::size_t{0}, count);
        return;
    }

    std::vector<std::exception_ptr> errors(parts);
    const auto start_of = [&](std::size_t part) {
        const std::size_t longer_parts = count % parts;
        return count / parts * part + (part < longer_parts ? part : longer_parts);
    };
    const auto run = [&](std::size_t part) {
        try {
            f(start_of(part), start_of(part + 1));
        } catch (...) {
            errors[part] = std::current_exception();
        }
    };

    std::vector<std::thread> workers;
    workers.reserve(parts - 1);
    for (std::size_t part = 1; part < parts; ++part) {
        try {
            workers.emplace_back(run, part);
        } catch (const std::system_error&) {
            run(part); // The system has no thread to spare.
        }
    }
    run(0);
    for (std::thread& worker : workers) {
        worker.join();
    }
    for (const std::exception_ptr& error : errors) {
        if (error) {
            std::rethrow_exception(error);
        }
    }
}

} // namespace ck_tile::detail
