// BUILD: clang-22 -cl-std=CL2.0 -O1
// BUILD: clang-15 -cl-std=CL2.0 -O0 -Xclang -no-opaque-pointers
// ASM[opencl]: OpReserveReadPipePackets
// ASM[opencl]: OpReservedReadPipe
// ASM[opencl]: OpWritePipe
// ASM[opencl]: OpBuildNDRange
// ASM[opencl]: OpEnqueueKernel
// ASM[opencl]: OpReleaseEvent
// READBACK[opencl]: __read_pipe_4
// REFUSED[vulkan]: Vulkan cannot take a `spirv.Pipe`
kernel void test(read_only pipe int from, write_only pipe int to, global int *out) {
  int packet;
  reserve_id_t place = reserve_read_pipe(from, 1);
  if (is_valid_reserve_id(place)) read_pipe(from, place, 0, &packet), commit_read_pipe(from, place);
  write_pipe(to, &packet);
  clk_event_t done;
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(4), 0, NULL, &done, ^(local void *tile) { *out = packet; }, 16u);
  release_event(done);
}
