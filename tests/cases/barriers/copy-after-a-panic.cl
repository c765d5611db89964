// The first work item has panicked, and the others still copy every element.
// RUN: test global=8 local=8
// EXPECT: 0 63 62 61 60 59 58 57
// PANICS: in `test`: it reached a trap
kernel void test(global uint *out, const global uint *in) {
    local uint tile[64];
    uint t = get_local_id(0);
    if (in[t] == 1) __builtin_trap();
    event_t copied = async_work_group_copy(tile, in, 64, 0);
    wait_group_events(1, &copied);
    out[t] = tile[63 - t];
}
