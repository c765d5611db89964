// Kernels and shaders in C++17, for clang. docs/cpp.md is the manual.
#pragma once

#include <type_traits>

#include "spv.h"

// The external names need their constants, and a kernel's own parameters, in the function that is compiled.
// With no debug info of its own, a wrapper's errors name its caller's line.
#define SPV_INLINE __attribute__((always_inline, nodebug)) inline

namespace spv {

template <class T, int N> using vector = T __attribute__((ext_vector_type(N)));
using float2 = vector<float, 2>;
using float3 = vector<float, 3>;
using float4 = vector<float, 4>;
using int2 = vector<int32_t, 2>;
using int3 = vector<int32_t, 3>;
using int4 = vector<int32_t, 4>;
using uint2 = vector<uint32_t, 2>;
using uint3 = vector<uint32_t, 3>;
using uint4 = vector<uint32_t, 4>;

template <int N> SPV_INLINE float dot(vector<float, N> left, vector<float, N> right) {
  float sum = left[0] * right[0];
  for (int i = 1; i < N; i++) sum += left[i] * right[i];
  return sum;
}
template <int N> SPV_INLINE float length(vector<float, N> v) { return __builtin_sqrtf(dot(v, v)); }
template <int N> SPV_INLINE vector<float, N> normalize(vector<float, N> v) { return v * (1 / length(v)); }
SPV_INLINE float3 cross(float3 left, float3 right) { return left.yzx * right.zxy - left.zxy * right.yzx; }

namespace detail {

// A number is a vector of one.
template <class T> struct Components {
  using type = T;
  static constexpr int count = 1;
};
template <class T, int N> struct Components<vector<T, N>> {
  using type = T;
  static constexpr int count = N;
};
template <class T, int N> using Of = std::conditional_t<N == 1, T, vector<T, N>>;

// The external names take arrays. This passes a vector as one, and takes one back.
template <class V> struct Array {
  typename Components<V>::type items[Components<V>::count] = {};

  Array() = default;
  SPV_INLINE Array(V value) {
    if constexpr (Components<V>::count == 1) items[0] = value;
    else for (int i = 0; i < Components<V>::count; i++) items[i] = value[i];
  }
  SPV_INLINE V get() const {
    V value = items[0];
    if constexpr (Components<V>::count != 1) for (int i = 1; i < Components<V>::count; i++) value[i] = items[i];
    return value;
  }
};

} // namespace detail

// ---- Kernels

SPV_INLINE void workgroup_size(uint32_t x, uint32_t y = 1, uint32_t z = 1) { spv_workgroup_size(x, y, z); }
SPV_INLINE size_t global_id(uint32_t axis = 0) { return spv_global_id(axis); }
SPV_INLINE size_t local_id(uint32_t axis = 0) { return spv_local_id(axis); }
SPV_INLINE size_t group_id(uint32_t axis = 0) { return spv_group_id(axis); }
SPV_INLINE size_t global_size(uint32_t axis = 0) { return spv_global_size(axis); }
SPV_INLINE size_t local_size(uint32_t axis = 0) { return spv_local_size(axis); }
SPV_INLINE size_t num_groups(uint32_t axis = 0) { return spv_num_groups(axis); }
SPV_INLINE void barrier() { spv_barrier(); }

// All of a buffer, from a kernel's own parameter. An index past its end is a panic.
template <class T> class Slice {
  T *start;
  size_t count;

public:
  [[gnu::always_inline]] explicit Slice(T *buffer) : start(buffer), count(spv_buffer_size(buffer) / sizeof(T)) {}
  size_t size() const { return count; }
  T *begin() const { return start; }
  T *end() const { return start + count; }
  SPV_INLINE T &operator[](size_t index) const {
    if (index >= count) __builtin_trap();
    return start[index];
  }
};

namespace subgroup {

SPV_INLINE uint32_t lane() { return spv_subgroup_lane(); }
SPV_INLINE uint32_t size() { return spv_subgroup_size(); }
SPV_INLINE uint32_t id() { return spv_subgroup_id(); }
SPV_INLINE uint32_t count() { return spv_subgroup_count(); }
SPV_INLINE bool all(bool condition) { return spv_subgroup_all(condition); }
SPV_INLINE bool any(bool condition) { return spv_subgroup_any(condition); }
SPV_INLINE uint4 ballot(bool condition) {
  detail::Array<uint4> mask;
  spv_subgroup_ballot(condition, mask.items);
  return mask.get();
}

#define SPV_OVERLOAD(name, suffix, type) SPV_INLINE type name(type value) { return spv_subgroup_##name##_##suffix(value); }
SPV_NUMBERS(SPV_OVERLOAD, sum)
SPV_NUMBERS(SPV_OVERLOAD, inclusive_sum)
SPV_NUMBERS(SPV_OVERLOAD, exclusive_sum)
SPV_NUMBERS(SPV_OVERLOAD, product)
SPV_NUMBERS(SPV_OVERLOAD, min)
SPV_NUMBERS(SPV_OVERLOAD, max)
#undef SPV_OVERLOAD
#define SPV_OVERLOAD(name, suffix, type) SPV_INLINE type name(type value, uint32_t lane) { return spv_subgroup_##name##_##suffix(value, lane); }
SPV_NUMBERS(SPV_OVERLOAD, shuffle)
#undef SPV_OVERLOAD

} // namespace subgroup

// ---- Stages

// `T` is `float`, `int32_t`, `uint32_t`, a vector of those, or `bool`.
template <class T, uint32_t location, uint32_t interpolation = SPV_SMOOTH> SPV_INLINE T input() {
  using Component = typename detail::Components<T>::type;
  constexpr int count = detail::Components<T>::count;
  static_assert(sizeof(Component) == 4 || std::is_same_v<T, bool>, "only 32-bit numbers and bool pass between stages");
  detail::Array<T> array;
  if constexpr (std::is_same_v<T, bool>) array = input<uint32_t, location>() != 0;
  else if constexpr (std::is_same_v<Component, float>) spv_input_f32(array.items, location, count, interpolation);
  else if constexpr (std::is_signed_v<Component>) spv_input_i32(array.items, location, count, interpolation);
  else spv_input_u32(array.items, location, count, interpolation);
  return array.get();
}

template <uint32_t location, uint32_t interpolation = SPV_SMOOTH, class T> SPV_INLINE void output(T value) {
  using Component = typename detail::Components<T>::type;
  constexpr int count = detail::Components<T>::count;
  static_assert(sizeof(Component) == 4 || std::is_same_v<T, bool>, "only 32-bit numbers and bool pass between stages");
  const detail::Array<T> array = value;
  if constexpr (std::is_same_v<T, bool>) output<location>(uint32_t(value));
  else if constexpr (std::is_same_v<Component, float>) spv_output_f32(array.items, location, count, interpolation);
  else if constexpr (std::is_signed_v<Component>) spv_output_i32(array.items, location, count, interpolation);
  else spv_output_u32(array.items, location, count, interpolation);
}

SPV_INLINE uint32_t vertex_index() { return spv_vertex_index(); }
SPV_INLINE uint32_t instance_index() { return spv_instance_index(); }
SPV_INLINE void set_position(float4 position) { spv_set_position(detail::Array<float4>(position).items); }
SPV_INLINE void set_point_size(float pixels) { spv_set_point_size(pixels); }
SPV_INLINE bool is_front_facing() { return spv_front_facing(); }
SPV_INLINE void set_depth(float depth) { spv_set_depth(depth); }
SPV_INLINE void discard() { spv_discard(); }
SPV_INLINE float dx(float value) { return spv_dx(value); }
SPV_INLINE float dy(float value) { return spv_dy(value); }
SPV_INLINE float4 fragment_position() {
  detail::Array<float4> position;
  spv_fragment_position(position.items);
  return position.get();
}

// ---- A shader's resources

// The debug info of the variable gives the reflection its members.
template <class T, uint32_t set, uint32_t binding> [[gnu::always_inline]] inline const T &uniform() {
  const T *contents = static_cast<const T *>(spv_uniform_buffer(sizeof(T), set, binding));
  return *contents;
}

template <class T> SPV_INLINE const T &push_constants() { return *static_cast<const T *>(spv_push_constants(sizeof(T))); }

// It is read-only if `T` is `const`.
template <class T, uint32_t set, uint32_t binding> SPV_INLINE Slice<T> storage() {
  if constexpr (std::is_const_v<T>) return Slice<T>(static_cast<T *>(spv_read_only_buffer(set, binding)));
  else return Slice<T>(static_cast<T *>(spv_storage_buffer(set, binding)));
}

// A sampler or a texture exists only behind a reference. A shader has one from `at`, and a kernel from `argument`.
struct Sampler {
  Sampler(const Sampler &) = delete;

  template <uint32_t set, uint32_t binding> SPV_INLINE static const Sampler &at() {
    return *static_cast<const Sampler *>(spv_sampler(set, binding));
  }
  SPV_INLINE const Sampler &argument() const {
    spv_sampler_argument(this);
    return *this;
  }
};

template <uint32_t kind> class Texture {
  static constexpr bool is_cube = (kind & 3) == SPV_CUBE;
  static constexpr int axes = is_cube ? 3 : (kind & 3) + 1;
  static constexpr int layers = (kind & SPV_ARRAYED) != 0;
  using Component = std::conditional_t<(kind & SPV_SIGNED) != 0, int32_t, std::conditional_t<(kind & SPV_UNSIGNED) != 0, uint32_t, float>>;

public:
  using Position = detail::Of<float, axes + layers>;
  using Gradient = detail::Of<float, axes>;
  using Index = detail::Of<uint32_t, axes - is_cube + layers>;
  using Texel = vector<Component, 4>;

  Texture(const Texture &) = delete;

  template <uint32_t set, uint32_t binding> SPV_INLINE static const Texture &at() {
    return *static_cast<const Texture *>(spv_texture(kind, set, binding));
  }
  SPV_INLINE const Texture &argument() const {
    spv_texture_argument(this, kind);
    return *this;
  }

  SPV_INLINE float4 sample(const Sampler &sampler, Position at) const { return look_up<float4>(spv_sample, sampler, at); }
  SPV_INLINE float4 sample_bias(const Sampler &sampler, Position at, float bias) const {
    return look_up<float4>(spv_sample_bias, sampler, at, bias);
  }
  SPV_INLINE float4 sample_level(const Sampler &sampler, Position at, float level) const {
    return look_up<float4>(spv_sample_level, sampler, at, level);
  }
  SPV_INLINE float4 sample_gradients(const Sampler &sampler, Position at, Gradient dx, Gradient dy) const {
    const detail::Array<Gradient> along_x = dx, along_y = dy;
    return look_up<float4>(spv_sample_gradients, sampler, at, &along_x.items[0], &along_y.items[0]);
  }
  SPV_INLINE float sample_compare(const Sampler &sampler, Position at, float depth) const {
    return spv_sample_compare(kind, this, &sampler, detail::Array<Position>(at).items, depth);
  }
  SPV_INLINE float sample_compare_finest(const Sampler &sampler, Position at, float depth) const {
    return spv_sample_compare_finest(kind, this, &sampler, detail::Array<Position>(at).items, depth);
  }
  template <uint32_t component> SPV_INLINE Texel gather(const Sampler &sampler, Position at) const {
    return look_up<Texel>(spv_gather, sampler, at, component);
  }
  SPV_INLINE float4 gather_compare(const Sampler &sampler, Position at, float depth) const {
    return look_up<float4>(spv_gather_compare, sampler, at, depth);
  }

  // The texel must be inside the texture. For one that is multisampled, `level` is the sample.
  SPV_INLINE Texel fetch(Index index, uint32_t level = 0) const {
    detail::Array<Texel> texel;
    spv_fetch(kind, this, detail::Array<Index>(index).items, level, texel.items);
    return texel.get();
  }
  SPV_INLINE void store(Index index, Texel texel) const {
    spv_store(kind, this, detail::Array<Index>(index).items, detail::Array<Texel>(texel).items);
  }
  SPV_INLINE Index size(uint32_t level = 0) const {
    detail::Array<Index> size;
    spv_texture_size(kind, this, level, size.items);
    return size.get();
  }
  SPV_INLINE uint32_t levels() const { return spv_texture_levels(kind, this); }

private:
  template <class Result, class Name, class... More>
  SPV_INLINE Result look_up(Name name, const Sampler &sampler, Position at, More... more) const {
    detail::Array<Result> result;
    name(kind, this, &sampler, detail::Array<Position>(at).items, more..., result.items);
    return result.get();
  }
};

using Texture2d = Texture<SPV_2D>;

} // namespace spv
