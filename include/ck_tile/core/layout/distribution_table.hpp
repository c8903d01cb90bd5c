// A distribution's encoding, decoded once into a table of its factors. Everything else about a
// distribution is a loop over that table at compile time.
#pragma once

#include "ck_tile/core/container/sequence.hpp"
#include "ck_tile/core/utility/rules.hpp"

namespace ck_tile::detail {

inline constexpr index_t max_factors = 32;

struct index_list {
    index_t size = 0;
    index_t at[max_factors] = {};

    CK_TILE_HOST_DEVICE constexpr void push(index_t value) {
        if (size < max_factors) {
            at[size] = value;
        }
        ++size;
    }
};

template <index_t... Is>
CK_TILE_HOST_DEVICE constexpr index_list to_list(sequence<Is...>) {
    index_list list;
    (list.push(Is), ...);
    return list;
}

struct factor {
    index_t dim = -1;     ///< Its X dimension, or -1 for a replication factor.
    index_t length = 1;   ///< Its digit counts up to this...
    index_t weight = 0;   ///< ...and moves X by this much per count.
    index_t p = -1;       ///< The partition index that owns it, or -1.
    index_t y = -1;       ///< The Y that owns it, or -1.
    index_t step = 1;     ///< The digit's place value in that partition index or the buffer slot.
    bool leading = false; ///< First of its partition index, so its digit is not reduced.
};

/// The encoding's six lists, with each tuple flattened into its entries and their counts.
struct flat_encoding {
    index_list rs, hs, h_counts, p_majors, p_major_counts, p_minors, p_minor_counts, y_majors,
        y_minors;
};

struct distribution_table {
    factor factors[max_factors] = {}; ///< Rs, then each H list.
    index_t count = 0;
    index_list x_lengths, p_lengths;
    index_list y_factors; ///< Positions in `factors`.
    index_t buffer_size = 1;

    encoding_fault fault = encoding_fault::none;
    /// The factor at fault; for list_sizes the two sizes, and for too_many_factors the count.
    index_t fault_major = 0, fault_minor = 0;

    CK_TILE_HOST_DEVICE constexpr explicit distribution_table(const flat_encoding& e) {
        check_sizes(e);
        if (fault != encoding_fault::none) {
            return;
        }
        add_factors(e);
        assign_owners(e);
        // A factor of length 1 needs no owner: existing encodings leave their R of 1 without one.
        for (index_t i = 0; i < count; ++i) {
            if (factors[i].p < 0 && factors[i].y < 0 && factors[i].length > 1) {
                fail(encoding_fault::unclaimed, factors[i].dim + 1, minor_of(i));
            }
        }
    }

    CK_TILE_HOST_DEVICE constexpr index_t minor_of(index_t position) const {
        index_t minor = 0;
        while (minor < position && factors[position - minor - 1].dim == factors[position].dim) {
            ++minor;
        }
        return minor;
    }

    /// The position in `factors` of (major, minor), or -1.
    CK_TILE_HOST_DEVICE constexpr index_t find(index_t major, index_t minor) const {
        for (index_t i = 0; i < count; ++i) {
            if (factors[i].dim + 1 == major && minor-- == 0) {
                return i;
            }
        }
        return -1;
    }

    /// The lengths, or with `steps` the buffer steps, of a dimension's Y factors in H order.
    CK_TILE_HOST_DEVICE constexpr index_list span(index_t dim, bool steps = false) const {
        index_list list;
        for (index_t i = 0; i < count; ++i) {
            if (factors[i].dim == dim && factors[i].y >= 0) {
                list.push(steps ? factors[i].step : factors[i].length);
            }
        }
        return list;
    }

    /// The part of X index `dim` that a buffer slot contributes.
    CK_TILE_HOST_DEVICE constexpr index_t x_of_slot(index_t slot, index_t dim) const {
        index_t x = 0;
        for (index_t y = 0; y < y_factors.size; ++y) {
            const factor& f = factors[y_factors.at[y]];
            x += f.dim == dim ? slot / f.step % f.length * f.weight : 0;
        }
        return x;
    }

    /// The slot whose contribution to X index `dim` is x, and to the others 0.
    CK_TILE_HOST_DEVICE constexpr index_t slot_of_x(index_t x, index_t dim) const {
        index_t slot = 0;
        for (index_t y = 0; y < y_factors.size; ++y) {
            const factor& f = factors[y_factors.at[y]];
            slot += f.dim == dim ? x / f.weight % f.length * f.step : 0;
        }
        return slot;
    }

  private:
    CK_TILE_HOST_DEVICE constexpr void fail(encoding_fault kind, index_t major, index_t minor) {
        if (fault == encoding_fault::none) {
            fault = kind;
            fault_major = major;
            fault_minor = minor;
        }
    }

    CK_TILE_HOST_DEVICE constexpr void check_sizes(const flat_encoding& e) {
        const index_t counts[] = {e.rs.size + e.hs.size, e.p_majors.size + e.y_majors.size,
                                  e.h_counts.size, e.p_major_counts.size};
        for (const index_t n : counts) {
            if (n > max_factors) {
                fail(encoding_fault::too_many_factors, n, 0);
            }
        }
        check_pair(e.p_major_counts.size, e.p_minor_counts.size);
        for (index_t p = 0; fault == encoding_fault::none && p < e.p_major_counts.size; ++p) {
            check_pair(e.p_major_counts.at[p], e.p_minor_counts.at[p]);
        }
        check_pair(e.y_majors.size, e.y_minors.size);
    }
    CK_TILE_HOST_DEVICE constexpr void check_pair(index_t majors, index_t minors) {
        if (majors != minors) {
            fail(encoding_fault::list_sizes, majors, minors);
        }
    }

    /// Multiplies `product` by the length of the factor (major, minor), unless that overflows.
    CK_TILE_HOST_DEVICE constexpr void grow(index_t& product, index_t length, index_t major,
                                            index_t minor) {
        if (product > INT32_MAX / length) {
            fail(encoding_fault::too_large, major, minor);
        } else {
            product *= length;
        }
    }

    /// Appends a list of factors and returns their product.
    CK_TILE_HOST_DEVICE constexpr index_t add_list(index_t dim, const index_t* lengths, index_t n) {
        index_t weight = 1;
        for (index_t k = n - 1; k >= 0; --k) {
            if (lengths[k] < 1) {
                fail(encoding_fault::length, dim + 1, k);
            }
            factors[count + k] = {dim, lengths[k] < 1 ? 1 : lengths[k], weight};
            grow(weight, factors[count + k].length, dim + 1, k);
        }
        count += n;
        return weight;
    }

    CK_TILE_HOST_DEVICE constexpr void add_factors(const flat_encoding& e) {
        add_list(-1, e.rs.at, e.rs.size);
        for (index_t dim = 0; dim < e.h_counts.size; ++dim) {
            x_lengths.push(add_list(dim, e.hs.at + (count - e.rs.size), e.h_counts.at[dim]));
        }
    }

    /// Gives a factor to partition index p or to Y y, and multiplies `step` by its length.
    CK_TILE_HOST_DEVICE constexpr index_t claim(index_t major, index_t minor, index_t p, index_t y,
                                                bool leading, index_t& step) {
        const index_t i = find(major, minor);
        if (i < 0) {
            fail(encoding_fault::no_such_factor, major, minor);
            return 0;
        }
        factor& f = factors[i];
        if (y >= 0 && major == 0) {
            fail(encoding_fault::y_names_r, major, minor);
        } else if (f.p >= 0 || f.y >= 0) {
            fail(encoding_fault::claimed_twice, major, minor);
        }
        f = {f.dim, f.length, f.weight, p, y, step, leading};
        grow(step, f.length, major, minor);
        return i;
    }

    CK_TILE_HOST_DEVICE constexpr void assign_owners(const flat_encoding& e) {
        index_t first = 0;
        for (index_t p = 0; p < e.p_major_counts.size; ++p) {
            index_t step = 1;
            for (index_t k = first + e.p_major_counts.at[p] - 1; k >= first; --k) {
                claim(e.p_majors.at[k], e.p_minors.at[k], p, -1, k == first, step);
            }
            p_lengths.push(step);
            first += e.p_major_counts.at[p];
        }
        y_factors.size = e.y_majors.size;
        for (index_t y = y_factors.size - 1; y >= 0; --y) {
            y_factors.at[y] = claim(e.y_majors.at[y], e.y_minors.at[y], -1, y, false, buffer_size);
        }
    }
};

} // namespace ck_tile::detail
