; A report numbers address spaces as the input's target does. NVPTX's generic space is 0.
; TARGETS: opencl
; INFER: @test(float* %out, float addrspace(3)* %tile)
; INFER-NOT: addrspace(4)
; VALID:
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %out, ptr addrspace(3) %tile) {
  %value = load float, ptr addrspace(3) %tile
  store float %value, ptr %out
  ret void
}
