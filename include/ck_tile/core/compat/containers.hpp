// CK Tile's other names for an array, its ways to build one, and its span.
#pragma once

#include "ck_tile/core/container/container_helper.hpp"
#include "ck_tile/core/container/static_loops.hpp"
#include "ck_tile/core/numeric/math.hpp"

namespace ck_tile {

template <typename T, index_t N>
using statically_indexed_array = array<T, N>;
template <typename T, index_t N>
using tuple_array = array<T, N>;

/// Returns an array of the arguments' common type. A constant counts as its value.
template <typename... Xs>
CK_TILE_HOST_DEVICE constexpr auto make_array(Xs... xs) {
    return array<std::common_type_t<typename detail::plain<Xs>::type...>, sizeof...(Xs)>(xs...);
}

namespace detail {

/// A sequence, a tuple or one of our arrays.
template <typename Container>
concept of_static_size = requires { typename number<Container::size()>; };

} // namespace detail

/// Returns the container's first N elements, converted to T.
template <typename T, index_t N, detail::of_static_size Container>
CK_TILE_HOST_DEVICE constexpr array<T, N> to_array(const Container& container) {
    static_assert(detail::check_index<N - 1, Container::size()>::checked);
    array<T, N> result;
    static_for<0, N, 1>{}([&](auto i) { result[i] = detail::as_element<T>(container[i]); });
    return result;
}
/// The same on the host, for a container such as std::vector. It throws if there are fewer than N.
template <typename T, index_t N, typename Container>
CK_TILE_HOST constexpr array<T, N> to_array(const Container& container) {
    if (std::size(container) < std::size_t{N}) {
        detail::stop("to_array: the container has fewer elements than the array");
    }
    array<T, N> result;
    for (index_t i = 0; i < N; ++i) {
        result[i] = detail::as_element<T>(container[i]);
    }
    return result;
}

/// A run of elements that something else owns. Unlike std::span, it works in device code.
template <typename T>
class span {
  public:
    using element_type = T;
    using value_type = remove_cv_t<T>;
    using iterator = T*;
    using const_iterator = const T*;

    constexpr span() = default;
    CK_TILE_HOST_DEVICE constexpr span(T* first, std::size_t count) : first_(first), size_(count) {}
    template <std::size_t N>
    CK_TILE_HOST_DEVICE constexpr span(T (&elements)[N]) : span(elements, N) {}
    template <detail::of_static_size Array>
    CK_TILE_HOST_DEVICE constexpr span(Array& elements) : span(elements.data, Array::size()) {}
    /// From a container such as std::vector, on the host.
    template <typename Container>
        requires(!std::is_same_v<remove_cvref_t<Container>, span> &&
                 requires(Container& c, T* first) { first = c.data(); })
    CK_TILE_HOST constexpr span(Container&& elements) : span(elements.data(), elements.size()) {}

    CK_TILE_HOST_DEVICE constexpr T* data() const { return first_; }
    CK_TILE_HOST_DEVICE constexpr std::size_t size() const { return size_; }
    CK_TILE_HOST_DEVICE constexpr T* begin() const { return first_; }
    CK_TILE_HOST_DEVICE constexpr T* end() const { return first_ + size_; }
    CK_TILE_HOST_DEVICE constexpr const T* cbegin() const { return begin(); }
    CK_TILE_HOST_DEVICE constexpr const T* cend() const { return end(); }
    CK_TILE_HOST_DEVICE constexpr T& operator[](std::size_t i) const { return first_[i]; }
    CK_TILE_HOST_DEVICE constexpr T& front() const { return first_[0]; }
    CK_TILE_HOST_DEVICE constexpr T& back() const { return first_[size_ - 1]; }

  private:
    T* first_ = nullptr;
    std::size_t size_ = 0;
};

} // namespace ck_tile
