// Only the kernel that passes values through a buffer pays for coherent memory.
// TARGETS: vulkan
// ASM-COUNT: 1 Coherent
// RUN: exchange global=32 local=32
// ARG: buffer 0*64
// EXPECT: 0..32 31..-1:-1
kernel void exchange(global uint *data) {
  uint id = get_local_id(0);
  data[id] = id;
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[32 + id] = data[31 - id];
}

kernel void alone(global uint *data) {
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_local_id(0)] = 1;
}
