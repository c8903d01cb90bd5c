// One block on one host thread: a fiber per GPU thread, and the rules by which they take turns.
#pragma once

#include "ck_tile/core/utility/call_site.hpp"
#include "ck_tile/emulator/observer.hpp"
#include "ck_tile/emulator/pending_loads.hpp"
#include "ck_tile/emulator/runtime.hpp"

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <exception>
#include <memory>
#include <utility>
#include <vector>

// The GPU compilers' keywords and built-in variables. A host thread runs one block at a time, so
// its thread-local storage is the block's LDS. The tag lets the checker find it.
#define __host__
#define __device__
#define __global__
#define __shared__ __attribute__((abi_tag("ck_tile_lds"))) thread_local
#define __forceinline__ inline
#define __launch_bounds__(...)

inline constinit thread_local dim3 threadIdx{0, 0, 0};
inline constinit thread_local dim3 blockIdx{0, 0, 0};
inline constinit thread_local dim3 blockDim;
inline constinit thread_local dim3 gridDim;
inline constexpr int warpSize = CK_TILE_WARP_SIZE;

namespace ck_tile::detail::emulator {

/// What the lanes that met at a cross-lane instruction brought to it.
struct meeting {
    std::uint64_t lanes = 0;
    std::uint32_t values[CK_TILE_WARP_SIZE] = {};
};

/// A stack with a guard page, lent to one fiber after another.
class fiber_stack {
  public:
    /// The tops are staggered, or all of them would compete for the same cache sets.
    explicit fiber_stack(std::size_t index)
        : memory_(allocator().allocate()), stagger_(index % 61 * 1088) {}
    fiber_stack(fiber_stack&& other) noexcept
        : memory_(std::exchange(other.memory_, {})), stagger_(other.stagger_) {}
    ~fiber_stack() {
        if (memory_.sp != nullptr) {
            allocator().deallocate(memory_);
        }
    }

    struct loan {
        boost::context::stack_context memory;
        boost::context::stack_context allocate() const { return memory; }
        void deallocate(boost::context::stack_context&) const noexcept {}
    };
    loan lend() const {
        loan lent{memory_};
        lent.memory.sp = static_cast<char*>(memory_.sp) - stagger_;
        lent.memory.size -= stagger_;
        return lent;
    }

  private:
    static boost::context::protected_fixedsize_stack allocator() { return {stack_bytes + 65536}; }

    boost::context::stack_context memory_;
    std::size_t stagger_;
};

/// Each warp runs until all of its lanes are at the barrier or have exited; then the barrier opens.
/// So no arrangement of barriers and cross-lane instructions can hang.
class block_runner {
  public:
    using kernel_call = void (*)(const void*);

    block_runner(dim3 size, std::size_t lds_bytes, kernel_call call, const void* closure,
                 observed_launch& launch)
        : call_(call), closure_(closure),
          lds_(((launch.checks ? emulator::lds_bytes : lds_bytes) + sizeof(lds_unit) - 1) /
               sizeof(lds_unit)),
          observer_(launch, std::size_t{size.x} * size.y * size.z,
                    {reinterpret_cast<std::uintptr_t>(lds_.data()),
                     reinterpret_cast<std::uintptr_t>(lds_.data()) + lds_bytes, "get_dynamic_lds()",
                     true}) {
        const std::uint32_t count = size.x * size.y * size.z;
        threads_.reserve(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            threads_.emplace_back(i, dim3(i % size.x, i / size.x % size.y, i / size.x / size.y));
        }
        current_ = this;
    }
    block_runner(const block_runner&) = delete;
    ~block_runner() { current_ = nullptr; }

    /// Runs the block that blockIdx names. An exception from the kernel ends it and is rethrown.
    void run() {
        if (active_checker != nullptr) {
            active_checker->start_block((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x +
                                        blockIdx.x);
        }
        for (gpu_thread& thread : threads_) {
            thread.status = state::ready;
            thread.fiber = {std::allocator_arg, thread.stack.lend(),
                            [this](boost::context::fiber&& from) { return body(std::move(from)); }};
        }
        for (bool waiting = true; waiting;) {
            for (std::size_t first = 0; first < threads_.size(); first += CK_TILE_WARP_SIZE) {
                const std::size_t left = threads_.size() - first;
                run_warp(&threads_[first], left < CK_TILE_WARP_SIZE ? left : CK_TILE_WARP_SIZE);
                if (active_profiler != nullptr) {
                    active_profiler->finish_warp();
                }
            }
            if (active_checker != nullptr) {
                active_checker->open_barrier();
            }
            waiting = false;
            for (gpu_thread& thread : threads_) {
                if (thread.status == state::at_barrier) {
                    thread.status = state::ready;
                    waiting = true;
                }
            }
        }
        notes_.reset();
    }

    static bool in_kernel() { return current_ != nullptr; }

    // For the kernel's threads.
    static block_runner& current() { return *current_; }
    std::uint32_t lane() const { return running_->flat_id % CK_TILE_WARP_SIZE; }
    void* dynamic_lds() { return lds_.data(); }
    std::uint32_t thread() const { return running_->flat_id; }
    /// What the block's threads collect for printing. It is destroyed when the block ends.
    std::shared_ptr<void>& notes() { return notes_; }
    pending_loads& loads() { return running_->loads; }
    /// Also for instructions that a test calls outside a kernel.
    static void count_memory_instruction() {
        if (current_ != nullptr) {
            current_->loads().count();
        }
    }
    void barrier(call_site site) {
        if (active_checker != nullptr) {
            active_checker->reach_barrier(site);
        }
        yield(state::at_barrier);
    }

    /// Waits for the other lanes of the warp that reach the same place.
    const meeting& meet(std::uint32_t value, call_site site) {
        running_->value = value;
        running_->site = site;
        yield(state::at_meeting);
        return meeting_;
    }

    /// Lanes meet at every LDS access, but at a global one only if its order can matter. That
    /// meeting has no line, so it holds up no lane that waits elsewhere.
    template <typename Buffer>
    void keep_lockstep(const Buffer& buffer, bool stores) {
        if constexpr (Buffer::get_address_space() == address_space_enum::global) {
            const auto begin = reinterpret_cast<std::uintptr_t>(buffer.p_data_);
            const region range{begin, begin + buffer.buffer_size_ * sizeof(*buffer.p_data_)};
            if (stored_.overlaps(range) || (stores && loaded_.overlaps(range))) {
                meet(0, {});
            }
            (stores ? stored_ : loaded_).cover(range);
        }
    }

  private:
    enum class state { ready, at_meeting, at_barrier, exited };

    struct gpu_thread {
        gpu_thread(std::uint32_t flat, dim3 position) : flat_id(flat), id(position), stack(flat) {}

        std::uint32_t flat_id;
        dim3 id;
        state status = state::exited;
        std::uint32_t value = 0;
        call_site site;
        pending_loads loads;
        fiber_stack stack;
        boost::context::fiber fiber; ///< After the stack, which it needs in order to unwind.
    };
    struct alignas(16) lds_unit {
        char bytes[16];
    };

    boost::context::fiber body(boost::context::fiber&& from) {
        scheduler_ = std::move(from);
        try {
            call_(closure_);
            loads().wait(0);
        } catch (const std::exception&) {
            error_ = std::current_exception();
        }
        running_->status = state::exited;
        return std::move(scheduler_);
    }

    void yield(state status) {
        running_->status = status;
        scheduler_ = std::move(scheduler_).resume();
    }

    void resume(gpu_thread& thread) {
        running_ = &thread;
        threadIdx = thread.id;
        loaded_.end = stored_.end = 0;
        if (active_checker != nullptr) {
            active_checker->switch_to(thread.flat_id);
        }
        thread.fiber = std::move(thread.fiber).resume();
        if (error_) {
            std::rethrow_exception(error_);
        }
    }

    /// Lanes that wait in different places have diverged. Those earliest in the source go first,
    /// which lets them catch up with the lanes that skipped their branch.
    void run_warp(gpu_thread* lanes, std::size_t count) {
        while (true) {
            const call_site* earliest = nullptr;
            for (std::size_t i = 0; i < count; ++i) {
                if (lanes[i].status == state::ready) {
                    resume(lanes[i]);
                }
                if (lanes[i].status == state::at_meeting &&
                    (earliest == nullptr || lanes[i].site.line < earliest->line)) {
                    earliest = &lanes[i].site;
                }
            }
            if (earliest == nullptr) {
                return;
            }
            meeting_.lanes = 0;
            for (std::size_t i = 0; i < count; ++i) {
                if (lanes[i].status == state::at_meeting && lanes[i].site.line == earliest->line &&
                    lanes[i].site.file == earliest->file) {
                    lanes[i].status = state::ready;
                    meeting_.lanes |= std::uint64_t{1} << i;
                    meeting_.values[i] = lanes[i].value;
                }
            }
        }
    }

    static inline constinit thread_local block_runner* current_ = nullptr;

    kernel_call call_;
    const void* closure_;
    std::vector<lds_unit> lds_;
    observer observer_;
    boost::context::fiber scheduler_;
    std::vector<gpu_thread> threads_;
    gpu_thread* running_ = nullptr;
    region loaded_, stored_; ///< By the running thread, in this turn.
    meeting meeting_;
    std::exception_ptr error_;
    std::shared_ptr<void> notes_;
};

} // namespace ck_tile::detail::emulator

inline void __syncthreads(ck_tile::detail::call_site site = ck_tile::detail::here()) {
    ck_tile::detail::emulator::block_runner::current().barrier(site);
}
