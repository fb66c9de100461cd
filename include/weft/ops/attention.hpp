#pragma once

#include <array>
#include <cstdint>

#include "weft/detail/families/attention/definition.hpp"
#include "weft/detail/operator/functor.hpp"
#include "weft/detail/operator/state_tensor.hpp"

namespace weft::inline v1 {

template <detail::TypeOf<AttentionParams> T, class Context>
class Attention;

/// The keys and values of the steps so far, in the backend's memory, with room for a fixed number of steps.
/// It is a value: copy it to save it, and assign it to restore it. `Attention::make_cache` gives one.
template <class T, class Context = Cpu>
class KeyValueCache {
 public:
  /// [batch, capacity, key heads * size]. Only the first `length()` steps count.
  auto keys() const { return keys_.view().template as<T>(); }
  auto values() const { return values_.view().template as<T>(); }

  std::int64_t length() const { return length_; }
  std::int64_t capacity() const { return keys_.view().shape()[1]; }

  /// Forgets the steps from this one on.
  void truncate(std::int64_t length) {
    detail::require(length >= 0 && length <= length_, "KeyValueCache: the new length is ", length,
                    ", expected 0 to ", length_);
    length_ = length;
  }

  void reset() { truncate(0); }

 private:
  friend Attention<T, Context>;

  KeyValueCache(const Context& context, const Shape& keys, const Shape& values)
      : keys_(context, {data_type_of<T>, keys}),
        values_(context, {data_type_of<T>, values}),
        lengths_(context, {DataType::int32}) {}

  /// Writes the steps after the last one, and returns the length with them. They count once that is set.
  std::int64_t stage(const detail::InputOf<Context>& keys, const detail::InputOf<Context>& values) {
    const auto& require = detail::Definition<AttentionParams>::require;
    require.rank(keys.info(), "the key", 3);
    const std::int64_t steps = keys.shape()[1];
    const auto shape_of_steps = [&](const Shape& whole) { return Shape{whole[0], steps, whole[2]}; };
    require.shape(keys.info(), "the key", shape_of_steps(keys_.view().shape()));
    require.shape(values.info(), "the value", shape_of_steps(values_.view().shape()));
    require(length_ + steps <= capacity(), "the cache holds ", length_, " steps and is given ", steps,
            " more, expected at most ", capacity(), " in all");
    keys_.write_steps(keys, length_);
    values_.write_steps(values, length_);
    const auto length = static_cast<std::int32_t>(length_ + steps);
    lengths_.write(TensorView<const std::int32_t>(&length, Shape{}));
    return length;
  }

  detail::StateTensor<Context> keys_;
  detail::StateTensor<Context> values_;
  detail::StateTensor<Context> lengths_;
  std::int64_t length_ = 0;
};

/// `softmax(scale * query . key + mask) . value` for each head, in memory that does not grow with the number
/// of scores.
///
/// Each of the three is [batch, steps, heads * size] or [batch, heads, steps, size], and is read as it lies.
/// The output has the form of the query, and the size of the value. The key and the value may have fewer
/// heads, each of which then serves a group of neighbouring query heads, and may have a batch of 1.
///
/// The mask broadcasts to [batch, heads, queries, keys]. One of type `T` is added to the scores, and one of
/// `bool` is true for the keys that count. A query whose scores are all minus infinity gives zeros.
///
/// In a graph the inputs are the query, the key, the value, then any mask, and then any lengths: an int32 for
/// each batch, or one for all, that says how many of the keys exist. The others are never read.
template <detail::TypeOf<AttentionParams> T, class Context = Cpu>
class Attention : public detail::Functor<AttentionParams, T, Context> {
  template <class U>
  using View = typename Context::template View<U>;
  using Input = View<const T>;
  using Mask = detail::InputOf<Context>;

 public:
  using Cache = KeyValueCache<T, Context>;

  WEFT_INLINE explicit Attention(const Context& context, const AttentionParams& params = {})
      : detail::Functor<AttentionParams, T, Context>(context, params) {}

  Shape output_shape(const Shape& query, const Shape& key, const Shape& value) const {
    constexpr DataType type = data_type_of<T>;
    return this->erased().output_shape(
        std::array{TensorInfo{type, query}, TensorInfo{type, key}, TensorInfo{type, value}});
  }

  /// Plans ahead of the first call, for tensors with these `info()`s.
  void prepare(const TensorInfo& query, const TensorInfo& key, const TensorInfo& value,
               const TensorInfo& output) {
    this->erased().prepare(std::array{query, key, value}, std::array{output});
  }

  void prepare(const TensorInfo& query, const TensorInfo& key, const TensorInfo& value,
               const TensorInfo& mask, const TensorInfo& output) {
    this->erased().prepare(std::array{query, key, value, mask}, std::array{output});
  }

  void operator()(const Input& query, const Input& key, const Input& value, const View<T>& output) {
    call(output, query, key, value);
  }

  void operator()(const Input& query, const Input& key, const Input& value, const Mask& mask,
                  const View<T>& output) {
    call(output, query, key, value, mask);
  }

  /// An empty cache. A step of the keys has `width` elements, over all of their heads.
  Cache make_cache(std::int64_t batch, std::int64_t capacity, std::int64_t width) const {
    return make_cache(batch, capacity, width, width);
  }

  Cache make_cache(std::int64_t batch, std::int64_t capacity, std::int64_t key_width,
                   std::int64_t value_width) const {
    return {this->erased().context(), {batch, capacity, key_width}, {batch, capacity, value_width}};
  }

  /// Appends the key and the value, which have rank 3, to the cache, and attends to all that it then holds.
  void operator()(const Input& query, const Input& key, const Input& value, Cache& cache,
                  const View<T>& output) {
    const std::int64_t length = cache.stage(key, value);
    call(output, query, cache.keys_.view(), cache.values_.view(), cache.lengths_.view());
    cache.length_ = length;
  }

  /// The mask's last axis spans the cache's capacity.
  void operator()(const Input& query, const Input& key, const Input& value, const Mask& mask, Cache& cache,
                  const View<T>& output) {
    const std::int64_t length = cache.stage(key, value);
    call(output, query, cache.keys_.view(), cache.values_.view(), mask, cache.lengths_.view());
    cache.length_ = length;
  }

 private:
  void call(const View<T>& output, const auto&... inputs) {
    this->erased()(std::array<detail::InputOf<Context>, sizeof...(inputs)>{inputs...},
                   std::array<detail::OutputOf<Context>, 1>{output});
  }
};

}  // namespace weft::inline v1
