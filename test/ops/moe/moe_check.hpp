// Runs the routing against its references.
#pragma once

#include "ck_tile/ops/moe.hpp"
#include "ck_tile/ops/moe/reference.hpp"
#include "support/device_rows.hpp"

namespace ck_tile::test {

/// Returns the ids. Each `turn` has other options.
template <typename T>
std::vector<index_t> check_routing(const RowsCase& x, const HostTensor<T>& logits, long_index_t k,
                                   int turn) {
    SCOPED_TRACE(testing::Message() << x << ", k " << k << ", turn " << turn);
    const HostTensor<float> bias = random_columns<float>(x.shape.n, 5);
    const bool has_bias = turn % 3 == 2;
    const DeviceRows<T> input(x, logits);
    const DeviceVector<float> biases(bias.mData), weights(x.shape.m * k, -1);
    const DeviceVector<index_t> ids(x.shape.m * k, -1);
    topk_args<T> args{input.in(),
                      weights.data(),
                      ids.data(),
                      x.shape.m,
                      x.shape.n,
                      k,
                      static_cast<routing_scores>(turn % 2),
                      turn % 4 >= 2,
                      has_bias ? biases.data() : nullptr};
    topk_softmax(args);

    std::vector<float> found_weights = weights.read();
    std::vector<index_t> found = ids.read();
    args.logits = {logits.data()};
    args.weights = found_weights.data();
    args.ids = found.data();
    args.bias = has_bias ? bias.data() : nullptr;
    EXPECT_TRUE(check_topk(args));
    return found;
}

/// Returns the places.
inline std::vector<index_t> check_sort(const std::vector<index_t>& ids, long_index_t k,
                                       long_index_t experts) {
    const auto tokens = static_cast<long_index_t>(ids.size()) / k;
    const DeviceVector<index_t> chosen(ids), ends(experts, -2), rows(ids.size(), -2),
        places(ids.size(), -2);
    moe_sort({chosen.data(), tokens, k, experts, ends.data(), rows.data(), places.data()});
    std::vector<index_t> expected_ends(experts), expected_rows(ids.size()),
        expected_places(ids.size());
    reference_moe_sort({ids.data(), tokens, k, experts, expected_ends.data(), expected_rows.data(),
                        expected_places.data()});
    EXPECT_EQ(ends.read(), expected_ends);
    EXPECT_EQ(rows.read(), expected_rows);
    EXPECT_EQ(places.read(), expected_places);
    return expected_places;
}

} // namespace ck_tile::test
