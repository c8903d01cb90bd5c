// A backward call's arguments, checked, and the layout of its workspace.
#pragma once

#include "ck_tile/host/kernel_launch.hpp"
#include "ck_tile/ops/attention/backward/arguments.hpp"
#include "ck_tile/ops/attention/backward/tuning.hpp"
#include "ck_tile/ops/attention/job.hpp"
#include "ck_tile/ops/attention/kernel/tile_order.hpp"

namespace ck_tile::attention_impl {

using backward_order = tile_order<backward_rows>;

struct slot_row {
    index_t slot, row;
};

inline constexpr float log2_of_e = 1.44269504F;

/// The workspace has a slot for each tile of queries. A slot holds two terms for each row. The
/// offset is minus the LSE, times log2(e) unless an option changes the scores. The delta is minus
/// the sum of dO * O. A slot may also hold the sums of dQ.
struct query_slots {
    index_t count, per_head;
    float *terms, *sums;

    enum term : index_t { offsets, deltas };

    /// `query` counts from the start of the sequence, and may lie in the padding before it.
    template <typename Rules>
    CK_TILE_DEVICE slot_row place(const Rules& rules, index_t batch, index_t head,
                                  row_range sequence, index_t query) const {
        const index_t first = rules.queries.starts != nullptr
                                  ? head * per_head + sequence.first / backward_rows + batch
                                  : (batch * rules.heads + head) * per_head;
        const auto padded =
            static_cast<std::uint32_t>(query + (-sequence.count & (backward_rows - 1)));
        return {first + static_cast<index_t>(padded / backward_rows),
                static_cast<index_t>(padded % backward_rows)};
    }
    CK_TILE_DEVICE float* terms_of(index_t slot, term which) const {
        return terms + (long_index_t{slot} * 2 + which) * backward_rows;
    }
    /// A matrix for each slot, whose rows have `width` terms.
    CK_TILE_HOST global_matrix<const float> term_matrices(index_t width) const {
        return row_major_matrix<const float>(terms, 2 * backward_rows / width, width)
            .batched(count, 2 * backward_rows);
    }
    CK_TILE_HOST global_matrix<float> sum_matrices(index_t head_size) const {
        return row_major_matrix(sums, backward_rows, head_size)
            .batched(count, long_index_t{backward_rows} * head_size);
    }
};

/// The tensors of the queries (Q, dO and dQ), or those of the keys (K, V and dK).
template <typename T>
struct backward_side {
    head_tensor<const T> qk, vo;
    head_tensor<T> d_qk;
    sequence_rows rows;

    CK_TILE_HOST index_t heads() const { return static_cast<index_t>(qk.heads.length); }
    CK_TILE_HOST bool is_empty() const { return qk.memory().is_empty() || rows.longest == 0; }
};

template <typename T, typename F>
class backward_job : public attention_job<T, F> {
  public:
    backward_side<T> queries, keys;
    head_tensor<T> d_v;
    /// With few tiles of keys, several blocks share the query heads of each.
    index_t splits = 1;
    /// What the main loops write: dK and dV, or with splits a head for each in the workspace.
    head_tensor<T> d_k_parts, d_v_parts;
    float* d_sinks;
    /// Whether Hopper may add up dQ atomically, in the kernel that makes dK and dV.
    bool adds_dq = false;
    query_slots slots{};

    CK_TILE_HOST backward_job(const attention_args<T, F>& a, const attention_gradients<T>& g)
        : attention_job<T, F>("attention_backward", a),
          queries{this->q, this->like_queries("d_o", g.d_o, this->v.columns),
                  this->like_queries("d_q", g.d_q, this->q.columns), this->rules.queries},
          keys{this->k, this->v, this->like_keys("d_k", g.d_k, this->k.columns), this->rules.keys},
          d_v(this->like_keys("d_v", g.d_v, this->v.columns)), d_k_parts(keys.d_qk), d_v_parts(d_v),
          d_sinks(g.d_sinks) {
        this->check.require(a.heads > 0 || a.kv_heads <= 0, "kv_heads must be 0 if heads is");
        // A tensor that is too large for its layout is refused before the first launch.
        const auto lay_out = [](const auto&... tensors) { (tensors.layout(backward_rows), ...); };
        lay_out(this->o, queries.qk, queries.vo, queries.d_qk, keys.qk, keys.vo, keys.d_qk, d_v);
        splits = tuning::group_splits(this->rules.group, tiles_of(keys), multiprocessor_count());
        // Packed sequences have tiles of any length, which no order keeps in step.
        adds_dq = target::may_have_warpgroups && !g.deterministic &&
                  this->rules.queries.starts == nullptr && this->rules.keys.starts == nullptr &&
                  tuning::adding_dq_pays(max(this->q.columns, this->v.columns), keys_in_sight()) &&
                  (!has_mask() || tuning::pairs_fill_rounds(long_index_t{tiles_of(keys)} * splits,
                                                            multiprocessor_count()));
        if (splits > 1) {
            for (head_tensor<T>* x : {&d_k_parts, &d_v_parts}) {
                *x = resolved(this->check, "workspace", attention_tensor<T>{}, x->batch.length,
                              x->rows.length, x->heads.length * splits, x->columns);
            }
        }
        slots.count = tiles_of(queries);
        slots.per_head =
            slots.count / static_cast<index_t>(max(this->q.batch.length * this->rules.heads, 1));
    }

    CK_TILE_HOST bool has_rows(const backward_side<T>& side) const {
        return this->rules.batch > 0 && !side.is_empty();
    }

    CK_TILE_HOST bool has_mask() const {
        return min(this->rules.mask.left, this->rules.mask.right) < max_length;
    }

    CK_TILE_HOST std::size_t workspace_bytes() const {
        return sizeof(float) * floats() + sizeof(T) * (elements(d_k_parts) + elements(d_v_parts));
    }

    /// Checks the pointers, and lays out the workspace.
    CK_TILE_HOST void take(device_workspace workspace) {
        const auto& check = this->check;
        check.require(d_sinks == nullptr || this->rules.sinks != nullptr, "d_sinks needs sinks");
        check.require(workspace.bytes >= workspace_bytes(),
                      "workspace is smaller than attention_backward_workspace_bytes");
        check.require(reinterpret_cast<std::uintptr_t>(workspace.data) % 16 == 0,
                      "workspace must start at a multiple of 16 bytes");
        this->require_apart(
            reads("o", this->o.memory()), reads("lse", this->lse_memory()),
            reads("d_o", queries.vo.memory()), writes("d_q", queries.d_qk.memory()),
            writes("d_k", keys.d_qk.memory()), writes("d_v", d_v.memory()),
            writes("d_sinks", strided_tensor(d_sinks, {{this->rules.heads, 1}})).optional(),
            writes(workspace));
        slots.terms = static_cast<float*>(workspace.data);
        slots.sums = slots.terms + long_index_t{slots.count} * 2 * backward_rows;
        if (splits > 1) {
            d_k_parts.data = reinterpret_cast<T*>(slots.terms + floats());
            d_v_parts.data = d_k_parts.data + elements(d_k_parts);
        }
    }

    /// With dropout the kernels work on 1 - rate times each gradient, and this undoes it.
    CK_TILE_HOST float d_v_factor() const { return 1 / (1 - this->rules.dropout.rate); }
    CK_TILE_HOST float d_qk_factor() const { return this->rules.scores.scale * d_v_factor(); }

  private:
    /// A tile's steps through all the heads of a group must fit an index_t too.
    static constexpr long_index_t max_tiles = 1 << 27;

    /// What the slots, and what one tensor's parts, take of the workspace.
    CK_TILE_HOST long_index_t floats() const {
        return long_index_t{slots.count} * backward_rows * (2 + (adds_dq ? this->q.columns : 0));
    }
    CK_TILE_HOST long_index_t elements(const head_tensor<T>& parts) const {
        return splits > 1 ? parts.batch.length * parts.batch.stride : 0;
    }

    CK_TILE_HOST index_t tiles_of(const backward_side<T>& side) const {
        const double tiles = backward_order::count_of(this->rules.batch, side.heads(), side.rows);
        this->check.template require<std::length_error>(
            tiles <= max_tiles, "the heads of all sequences are limited to 2^27 tiles of 128 rows");
        return static_cast<index_t>(tiles);
    }

    /// Returns about how many keys a query sees.
    CK_TILE_HOST long_index_t keys_in_sight() const {
        const auto& rules = this->rules;
        const long_index_t count = rules.keys.longest;
        const long_index_t half = min(count, rules.queries.longest) / 2;
        return min(count, min(rules.mask.left, count - half) + min(rules.mask.right, half));
    }
};

} // namespace ck_tile::attention_impl
