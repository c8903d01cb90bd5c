// Runs a GEMM with options on small integers and on scales that are powers of two, so that its
// result is exact, and compares every bit of C's allocation. Whatever it must not read is NaN.
#pragma once

#include "ck_tile/ops/gemm/variants.hpp"
#include "ops/gemm/gemm_check.hpp"
#include "ops/gemm/int4_checkpoint.hpp"

#include <deque>
#include <numeric>

namespace ck_tile::test {

/// The members after the GemmCase count only for a GEMM that has their option.
struct OptionsCase : GemmCase {
    bool a_by_row = true, b_by_column = true;
    Placing a_scales = {}, b_scales = {true};
    float alpha = 2, beta = -0.5F;
    bool in_place = false;
    group_cut cut = group_cut::m;
    std::vector<int> group_sizes = {}; ///< One for each batch. They need not fill the length.
    int source_rows = 50, group_size = 128;
    int4_source format = int4_source::gptq;
};

template <typename T, typename C, typename... Options>
class OptionsCheck {
    template <typename Option>
    static constexpr bool has = (std::is_same_v<Option, Options> || ...);
    static constexpr bool by_blocks = has<gemm_block_scales>;

  public:
    explicit OptionsCheck(const OptionsCase& given)
        : x_(given), a_(x_.a, a_rows(), x_.k, batches(group_cut::n)),
          b_(x_.b, x_.k, x_.n, batches(group_cut::m)),
          a_scales_(by_blocks ? x_.a_scales : Placing{}, a_rows(), blocks(x_.k), x_.batch),
          b_scales_(by_blocks ? x_.b_scales : Placing{}, blocks(x_.k),
                    by_blocks ? blocks(x_.n) : x_.n, x_.batch),
          c_(x_.c, x_.m, x_.n / (has<gemm_gate> ? 2 : 1), batches(group_cut::k)), residual_(c_),
          weights_(x_.format, has<int4_weights> ? x_.k : 0, x_.n, x_.group_size, x_.batch,
                   random_) {
        std::partial_sum(x_.group_sizes.begin(), x_.group_sizes.end(), std::back_inserter(ends_));
        for (int i = 0; i < x_.m; ++i) {
            rows_.push_back(has<gemm_gather> ? below(x_.source_rows + 2) - 1 : i);
        }
        for (int batch = 0; batch < x_.batch; ++batch) {
            fill_inputs(batch);
        }
        before_ = (x_.in_place ? residual_ : c_).values;
        c_.values = before_;
        for (int batch = 0; batch < x_.batch; ++batch) {
            fill_expected(batch);
        }
    }

    /// Checks the kernel that the rule takes, and returns its name.
    std::string by_rule() {
        std::string name;
        run([&](const auto& args) {
            const DeviceVector<std::uint8_t> scratch(gemm_workspace_bytes(args) + 16, 0xFF);
            name = gemm(args, nullptr, {scratch.data(), gemm_workspace_bytes(args)});
            const auto after = scratch.read();
            EXPECT_EQ(std::vector(after.end() - 16, after.end()),
                      std::vector<std::uint8_t>(16, 0xFF));
        });
        return name;
    }

    /// Checks each kernel that can take the case, or only the one whose turn it is.
    void by_variants(int turn = -1) {
        std::vector<gemm_variant> all;
        with_arguments([&](const auto& args) { all = gemm_variants(args); });
        ASSERT_FALSE(all.empty());
        for (std::size_t i = 0; i < all.size(); ++i) {
            if (turn < 0 || i == turn % all.size()) {
                by_variant(all[i]);
            }
        }
    }
    void by_variant(const gemm_variant& one) {
        SCOPED_TRACE(testing::Message()
                     << one.pipeline << " " << one.tile_m << " x " << one.tile_n);
        run([&](const auto& args) {
            const DeviceVector<std::uint8_t> scratch(one.workspace_bytes, 0xFF);
            gemm_with(one, args, nullptr, {scratch.data(), one.workspace_bytes});
        });
    }

    /// Calls f(args) with the case on the device, and returns C's allocation.
    template <typename F>
    std::vector<C> with_arguments(const F& f) {
        const DeviceVector<C> c(before_);
        c_device_ = c.data();
        const gemm_args<T, C, AddPosition> args{a_.at(upload(a_.values)),
                                                has<int4_weights> ? gemm_matrix<const T>{}
                                                                  : b_.at(upload(b_.values)),
                                                c_.at(c.data()),
                                                x_.m,
                                                x_.n,
                                                x_.k,
                                                x_.batch,
                                                {},
                                                x_.split_k,
                                                x_.persistent};
        f(args.with(option(std::type_identity<Options>{})...));
        auto found = c.read();
        uploads_.clear();
        return found;
    }

  private:
    struct Range {
        int begin, end;
    };
    bool is_cut(group_cut length) const { return has<gemm_groups> && x_.cut == length; }
    Range range(group_cut of, int batch) const {
        if (is_cut(of)) {
            return {ends_[batch] - x_.group_sizes[batch], ends_[batch]};
        }
        return {0, of == group_cut::m ? x_.m : of == group_cut::n ? x_.n : x_.k};
    }
    /// Of the matrix that lacks this length.
    int batches(group_cut lacked) const {
        return !has<gemm_groups> || x_.cut == lacked ? x_.batch : 1;
    }
    int batch_in(group_cut lacked, int batch) const { return batch % batches(lacked); }
    int a_rows() const { return has<gemm_gather> ? x_.source_rows : x_.m; }
    static int blocks(int length) { return by_blocks ? (length + 127) / 128 : 1; }
    int below(int n) { return static_cast<int>(random_() % n); }

    template <typename U, typename Draw>
    static void fill(Matrix<U>& matrix, int batch, Range rows, Range columns, const Draw& draw) {
        for (int i = rows.begin; i < rows.end; ++i) {
            for (int j = columns.begin; j < columns.end; ++j) {
                matrix(batch, i, j) = type_convert<U>(draw());
            }
        }
    }
    void fill_inputs(int batch) {
        const auto integer = [&] { return below(7) - 3; };
        const auto power = [&] { return 0.5F * static_cast<float>(1 << below(3)); };
        const Range m = range(group_cut::m, batch), n = range(group_cut::n, batch),
                    k = range(group_cut::k, batch);
        fill(a_, batch_in(group_cut::n, batch), has<gemm_gather> ? Range{0, a_rows()} : m, k,
             integer);
        fill(b_, batch_in(group_cut::m, batch), k, n, integer);
        fill(a_scales_, batch, {0, a_rows()}, {0, blocks(x_.k)}, power);
        fill(b_scales_, batch, {0, blocks(x_.k)}, {0, by_blocks ? blocks(x_.n) : x_.n}, power);
        if (has<gemm_alpha_beta<C>> && x_.beta != 0) {
            fill(residual_, batch_in(group_cut::k, batch), m, n, integer);
        }
    }

    float scale(int batch, int row, int column, int block) {
        const int a_batch = is_cut(group_cut::m) ? 0 : batch;
        const int b_batch = is_cut(group_cut::n) ? 0 : batch;
        if (by_blocks) {
            return a_scales_(a_batch, row, block) * b_scales_(b_batch, block, column / 128);
        }
        return !has<gemm_scales> ? 1
                                 : a_scales_(a_batch, x_.a_by_row ? row : 0, 0) *
                                       b_scales_(b_batch, 0, x_.b_by_column ? column : 0);
    }
    /// `a` and `b` have each row and column of the batch as floats.
    float finished(int batch, int row, int column, const std::vector<float>& a,
                   const std::vector<float>& b) {
        const Range k = range(group_cut::k, batch);
        const int depth = by_blocks ? 128 : x_.k;
        float sum = 0;
        for (int first = k.begin; first < k.end && 0 <= rows_[row] && rows_[row] < a_rows();
             first += depth) {
            const float *left = a.data() + std::size_t{1} * rows_[row] * x_.k,
                        *right = b.data() + std::size_t{1} * column * x_.k;
            sum += scale(batch, rows_[row], column, first / depth) *
                   std::inner_product(left + first, left + min(first + depth, k.end), right + first,
                                      0.0F);
        }
        if (has<gemm_alpha_beta<C>>) {
            const C added =
                x_.beta == 0 ? C{} : residual_(batch_in(group_cut::k, batch), row, column);
            sum = x_.alpha * sum + x_.beta * type_convert<float>(added);
        }
        return AddPosition{}(sum, {batch, row, column});
    }
    void fill_expected(int batch) {
        std::vector<float> a, b;
        for (int i = 0; i < a_rows() * x_.k; ++i) {
            a.push_back(type_convert<float>(a_(batch_in(group_cut::n, batch), i / x_.k, i % x_.k)));
        }
        for (int i = 0; i < x_.n * x_.k; ++i) {
            b.push_back(has<int4_weights> ? weights_.at(batch, i % x_.k, i / x_.k)
                                          : type_convert<float>(b_(batch_in(group_cut::m, batch),
                                                                   i % x_.k, i / x_.k)));
        }
        const Range m = range(group_cut::m, batch), n = range(group_cut::n, batch);
        for (int row = m.begin; row < m.end; ++row) {
            for (int column = n.begin; column < (has<gemm_gate> ? x_.n / 2 : n.end); ++column) {
                float value = finished(batch, row, column, a, b);
                if (has<gemm_gate>) {
                    value = max(value, 0.0F) * finished(batch, row, x_.n / 2 + column, a, b);
                }
                c_(batch_in(group_cut::k, batch), row, column) = type_convert<C>(value);
            }
        }
    }

    template <typename U>
    const U* upload(const std::vector<U>& values) {
        const DeviceMem& memory = uploads_.emplace_back(values.size() * sizeof(U));
        memory.ToDevice(values.data());
        return static_cast<const U*>(memory.GetDeviceBuffer());
    }
    template <typename Option>
    Option option(std::type_identity<Option>) {
        if constexpr (std::is_same_v<Option, gemm_scales>) {
            return {{upload(a_scales_.values), x_.a_by_row ? scale_per::row : scale_per::tensor,
                     x_.a_by_row || is_cut(group_cut::m) ? -1 : a_scales_.batch_stride},
                    {upload(b_scales_.values),
                     x_.b_by_column ? scale_per::column : scale_per::tensor,
                     is_cut(group_cut::n) ? -1 : b_scales_.batch_stride}};
        } else if constexpr (std::is_same_v<Option, gemm_block_scales>) {
            return {a_scales_.at(upload(a_scales_.values)), b_scales_.at(upload(b_scales_.values))};
        } else if constexpr (std::is_same_v<Option, gemm_alpha_beta<C>>) {
            return {x_.alpha, x_.beta,
                    residual_.at(x_.in_place ? c_device_ : upload(residual_.values))};
        } else if constexpr (std::is_same_v<Option, gemm_gate>) {
            return {gemm_activation::relu};
        } else if constexpr (std::is_same_v<Option, gemm_groups>) {
            return {upload(ends_), x_.cut};
        } else if constexpr (std::is_same_v<Option, gemm_gather>) {
            return {upload(rows_), x_.source_rows};
        } else {
            const auto packed = repack_int4(weights_.checkpoint());
            return {read_int4_layout(packed.data(), packed.size()), upload(packed)};
        }
    }

    template <typename F>
    void run(const F& f) {
        SCOPED_TRACE(testing::Message() << x_ << ", cut " << "mnk"[static_cast<int>(x_.cut)]
                                        << " at " << testing::PrintToString(ends_));
        const std::vector<C> found = with_arguments(f);
        for (std::size_t i = 0; i < found.size(); ++i) {
            const float value = type_convert<float>(found[i]),
                        expected = type_convert<float>(c_.values[i]);
            if (value != expected && bit_cast<detail::word<sizeof(C)>>(found[i]) !=
                                         bit_cast<detail::word<sizeof(C)>>(c_.values[i])) {
                FAIL() << "element " << i << " is " << value << ", not " << expected;
            }
        }
    }

    OptionsCase x_;
    std::mt19937 random_{static_cast<unsigned>(x_.m + x_.n + x_.k)};
    Matrix<T> a_, b_;
    Matrix<float> a_scales_, b_scales_;
    Matrix<C> c_, residual_; ///< c_ is what is expected.
    RandomCheckpoint<std::conditional_t<has<int4_weights>, T, fp16_t>> weights_;
    std::vector<index_t> ends_, rows_;
    std::vector<C> before_;
    std::deque<DeviceMem> uploads_;
    const C* c_device_ = nullptr;
};

/// Any options for a random GemmCase. `groups` of them cut its length unevenly, and leave a rest.
inline OptionsCase random_options(std::mt19937& random, int longest, int groups = 0,
                                  group_cut cut = group_cut::m) {
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    OptionsCase x{random_case(random, longest), below(2) == 0, below(2) == 0};
    x.a_scales = {below(2) == 0, below(3), below(2)};
    x.b_scales = {below(2) == 0, below(3), below(2)};
    x.beta = static_cast<float>(below(3)) / 2;
    x.in_place = below(2) == 0;
    x.group_size = array<int, 5>{32, 64, 128, 256, -1}[below(5)];
    x.format = static_cast<int4_source>(below(3));
    x.cut = cut;
    if (groups > 0) {
        x.batch = groups;
        x.split_k = below(2);
        x.a.shared = x.b.shared = false;
        int rest = cut == group_cut::m ? x.m : cut == group_cut::n ? x.n : x.k;
        for (int g = 0; g < groups; ++g) {
            rest -= x.group_sizes.emplace_back(below(4) == 0 ? 0 : below(rest + 1));
        }
    }
    return x;
}

} // namespace ck_tile::test
