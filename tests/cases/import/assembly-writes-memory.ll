; Its result is unused, so only its effect on memory keeps it.
; REFUSED: mbarrier.arrive.b64
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %out, ptr %in) {
  %unused = call i64 asm "mbarrier.arrive.b64\0A\09$0, [$1];", "=l,l,~{memory}"(ptr %out)
  ret void
}
