// BUILD: clang-22 -target x86_64-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -fbuiltin -O0
// BUILD: clang-22 -target x86_64-linux-gnu -x cuda --cuda-device-only -nocudainc -nocudalib -fbuiltin -O2
// RUN: test global=4 local=4
// ARG: buffer 0..4
// EXPECT: 3 2 1 0
// ARG: local 16
// PRINTS: thread 0 has 3
extern "C" __attribute__((device)) int printf(const char *, ...);
extern __attribute__((shared)) int tile[];

__attribute__((device, noinline)) int mirrored(int id) { return tile[3 - id]; }

extern "C" __attribute__((global)) void test(int *data) {
  int id = __nvvm_read_ptx_sreg_tid_x();
  tile[id] = data[id];
  __syncthreads();
  data[id] = mirrored(id);
  if (id == 0) printf("%s %d has %d\n", "thread", id, data[0]);
}
