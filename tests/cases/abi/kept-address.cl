// The first launch keeps its buffer's address, and the second reads through it with other buffers bound.
// BUILD: clang-22 -cl-std=CL2.0 -O0
// BUILD: clang-22 -cl-std=CL2.0 -O2
// TARGETS: vulkan
// FLAGS: --abi lasting-addresses --feature physical-storage-buffer
// REFLECTION: "kind": "device_address"
// ASM: OpMemberDecorate ... Coherent
// RUN: keep
// ARG: buffer 10..14
// EXPECT: 10 11 12 13
// RUN: test global=2 local=2
// ARG: buffer 0*4
// EXPECT: 11 12 12 11
// ARG: null
global uint *global kept;
kernel void keep(global uint *buffer) { kept = buffer + 1; }
kernel void test(global uint *out, global uint *none) {
  size_t id = get_global_id(0);
  out[id] = none ? 0 : kept[id];
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[3 - id] = out[id];
}
