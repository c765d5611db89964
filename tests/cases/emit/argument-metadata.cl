// What `clGetKernelArgInfo` reports survives the round trip, though the values have no names.
// TARGETS: opencl opencl1.2
// BUILD: clang-22 -O0 -cl-kernel-arg-info -fdiscard-value-names
// BUILD: clang-22 -O2 -cl-kernel-arg-info -fdiscard-value-names
// ASM: OpDecorate ... Volatile
// READBACK: define spir_kernel void @test(... !kernel_arg_type_qual ... !kernel_arg_name
// READBACK: !{i32 1, i32 1, i32 3, i32 2, i32 0, i32 1}
// READBACK: !{!"none", !"none", !"none", !"none", !"none", !"write_only"}
// READBACK: !{!"count_t*", !"uint*", !"float4*", !"struct pair*", !"uchar", !"image2d_t"}
// READBACK: !{!"", !"restrict const volatile", !"", !"const", !"", !""}
// READBACK: !{!"out", !"in", !"scratch", !"table", !"index", !"picture"}
// RUN: test
// ARG: buffer 0
// EXPECT: 47
// ARG: buffer 40
// ARG: local 16
// ARG: buffer 1 2 3 7
// ARG: value u8 1
// ARG: image 2d 1,1 rgba f32 0*4
typedef uint count_t;
struct pair { int first, second; };

kernel void test(global count_t *out, global const volatile uint *restrict in, local float4 *scratch,
                 constant struct pair *table, uchar index, write_only image2d_t picture) {
  *out = *in + table[index].second;
}
