// BUILD: clang-22 -O2 -cl-std=CL2.0
// RUN: test global=8 local=8
// EXPECT: 0 203 503 903 1403 2003 2703 3503
// PANICS: in `test`: it reached a trap
kernel void test(global uint *out, const global uint *in) {
    uint t = get_local_id(0);
    if (in[t] == 1) __builtin_trap();
    out[t] = work_group_scan_inclusive_add(in[t]) * 100 + work_group_broadcast(in[t], in[1]);
}
