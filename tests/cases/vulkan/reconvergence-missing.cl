// TARGETS: vulkan
// FLAGS: --without shaderMaximalReconvergence
// REFUSED: the device need not rejoin its lanes
// REFUSED: --feature maximal-reconvergence
kernel void test(global uint *out, global uint *in) {
  if (get_sub_group_id() == 0) {
    uint x = 1;
    if (get_sub_group_local_id() == 1) x = atomic_add(in, 1) + 4;
    out[get_local_id(0)] = sub_group_reduce_add(x);
  }
}
