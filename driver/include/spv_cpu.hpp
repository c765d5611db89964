// Defines the external names of kernels for the CPU, in C++20, so that a test can launch one. Include it in one file.
//
//   spv::cpu::launch({256}, {64}, SPV_KERNEL_NAME(scale), numbers, 2.0f);
//
// Each invocation of a workgroup is a thread, and a subgroup has one lane. A shared variable keeps what the last workgroup left.
#pragma once

#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <ranges>
#include <thread>
#include <tuple>
#include <vector>

#include "spv.h"

namespace spv::cpu {

struct Size {
  size_t x = 1, y = 1, z = 1;

  size_t operator[](uint32_t axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  size_t count() const { return x * y * z; }
  Size place(size_t index) const { return {index % x, index / x % y, index / x / y}; }
};

// What the external names give in this thread. A test that simply calls a kernel may set it.
inline thread_local struct Invocation {
  size_t local_index = 0, group_index = 0;
  Size local_size, num_groups;
  std::barrier<> *barrier = nullptr;
  std::map<const void *, size_t> buffer_sizes;
} invocation;

// A vector, an array or a span is passed as a buffer.
template <class... Parameters, class... Arguments>
void launch(Size global, Size local, void (*kernel)(Parameters...), Arguments &&...arguments) {
  if (global.x % local.x || global.y % local.y || global.z % local.z) {
    std::fputs("spv::cpu::launch: a launch is of whole workgroups\n", stderr);
    std::abort();
  }
  Invocation first;
  first.local_size = local;
  first.num_groups = {global.x / local.x, global.y / local.y, global.z / local.z};
  auto pass = [&]<class Parameter>(std::type_identity<Parameter>, auto &argument) -> Parameter {
    if constexpr (std::is_pointer_v<Parameter> && std::ranges::contiguous_range<decltype(argument)>) {
      first.buffer_sizes[std::data(argument)] = std::size(argument) * sizeof *std::data(argument);
      return std::data(argument);
    } else {
      return argument;
    }
  };
  const std::tuple<Parameters...> passed{pass(std::type_identity<Parameters>(), arguments)...};
  for (; first.group_index < first.num_groups.count(); first.group_index++) {
    std::barrier<> barrier(local.count());
    first.barrier = &barrier;
    std::vector<std::jthread> threads;
    for (size_t index = 0; index < local.count(); index++) {
      threads.emplace_back([&, index] {
        invocation = first;
        invocation.local_index = index;
        std::apply(kernel, passed);
        barrier.arrive_and_drop();
      });
    }
  }
}

} // namespace spv::cpu

extern "C" {

void spv_workgroup_size(uint32_t x, uint32_t y, uint32_t z) noexcept {
  const spv::cpu::Size given = spv::cpu::invocation.local_size;
  if (!spv::cpu::invocation.barrier || (given.x == x && given.y == y && given.z == z)) return;
  std::fprintf(stderr, "the kernel requires workgroups of %u, %u, %u\n", x, y, z);
  std::abort();
}
void spv_value_argument(const void *, size_t, size_t) noexcept {}
size_t spv_buffer_size(const void *buffer) noexcept { return spv::cpu::invocation.buffer_sizes[buffer]; }

size_t spv_local_size(uint32_t axis) noexcept { return spv::cpu::invocation.local_size[axis]; }
size_t spv_num_groups(uint32_t axis) noexcept { return spv::cpu::invocation.num_groups[axis]; }
size_t spv_local_id(uint32_t axis) noexcept { return spv::cpu::invocation.local_size.place(spv_subgroup_id())[axis]; }
size_t spv_group_id(uint32_t axis) noexcept { return spv::cpu::invocation.num_groups.place(spv::cpu::invocation.group_index)[axis]; }
size_t spv_global_size(uint32_t axis) noexcept { return spv_num_groups(axis) * spv_local_size(axis); }
size_t spv_global_id(uint32_t axis) noexcept { return spv_group_id(axis) * spv_local_size(axis) + spv_local_id(axis); }
void spv_barrier() noexcept {
  if (spv::cpu::invocation.barrier) spv::cpu::invocation.barrier->arrive_and_wait();
}

uint32_t spv_subgroup_lane() noexcept { return 0; }
uint32_t spv_subgroup_size() noexcept { return 1; }
uint32_t spv_subgroup_id() noexcept { return spv::cpu::invocation.local_index; }
uint32_t spv_subgroup_count() noexcept { return spv::cpu::invocation.local_size.count(); }
uint32_t spv_subgroup_all(uint32_t condition) noexcept { return condition != 0; }
uint32_t spv_subgroup_any(uint32_t condition) noexcept { return condition != 0; }
void spv_subgroup_ballot(uint32_t condition, uint32_t mask[4]) noexcept {
  for (int word = 0; word < 4; word++) mask[word] = word == 0 && condition;
}

#define SPV_DEFINE(name, suffix, type) type spv_subgroup##name##suffix(type value) noexcept { return value; }
SPV_COMBINATIONS(SPV_DEFINE, _)
SPV_COMBINATIONS(SPV_DEFINE, _inclusive_)
#undef SPV_DEFINE
#define SPV_DEFINE(name, suffix, type) type spv_subgroup##name##suffix(type) noexcept { return 0; }
SPV_NUMBERS(SPV_DEFINE, _exclusive_sum_)
#undef SPV_DEFINE
#define SPV_DEFINE(name, suffix, type) type spv_subgroup##name##suffix(type value, uint32_t) noexcept { return value; }
SPV_NUMBERS(SPV_DEFINE, _shuffle_)
#undef SPV_DEFINE
}
