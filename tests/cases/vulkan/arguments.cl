// RUN: small global=2 local=2
// ARG: buffer 0*2
// EXPECT: 1128 1127
// ARG: value i8 -3
// ARG: local 16
// ARG: value i16 30 0 i32 100
// ARG: buffer 1000
// RUN: large
// ARG: buffer 0
// EXPECT: 44
// ARG: value 0..40
// ARG: value 5
// REFLECTION[vulkan]: "kind": "push_constant"
// REFLECTION[vulkan]: "element_size": 8
// REFLECTION[vulkan]: "kind": "value_in_buffer"
// REFLECTION-NOT: scalarBlockLayout
typedef struct { short low; int high; } Pair;
typedef struct { int numbers[40]; } Table;

kernel void small(global int *out, char bias, local long *tile, Pair pair, constant int *base) {
  uint id = get_local_id(0);
  pair.low += id;
  tile[id] = pair.low + pair.high + bias + *base;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[id] = tile[1 - id];
}

kernel void large(global int *out, Table table, int extra) { *out = table.numbers[34 + extra] + extra; }
