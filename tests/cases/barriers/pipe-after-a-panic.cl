// TARGETS: opencl
// BUILD: clang-22 -O2 -cl-std=CL2.0
// REFUSED: a whole group must execute this
kernel void test(write_only pipe uint sink, const global uint *in) {
    if (in[get_local_id(0)] == 1) __builtin_trap();
    work_group_commit_write_pipe(sink, work_group_reserve_write_pipe(sink, 8));
}
