// The JSON says where each variable is, and how much workgroup memory a kernel takes, with no flag.
// TARGETS: vulkan
// BUILD: clang-22 -cl-std=CL2.0 -O2
// REFLECTION: "workgroup_bytes": 40
// REFLECTION: "name": "limit"
// REFLECTION: "offset": 0
// REFLECTION: "name": "hits"
// REFLECTION: "offset": 8
global uint limit = 7;
global ulong hits;
kernel void test(global uint *out) {
  volatile local uint scratch[10];
  scratch[*out] = limit++;
  *out = scratch[1] + hits++;
}
