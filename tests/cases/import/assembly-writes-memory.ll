; REFUSED: inline assembly has no meaning in SPIR-V: asm("atom.inc.u32 $0, [$1], 9;")
target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %out, ptr %in) {
  %unused = call i32 asm "atom.inc.u32\0A\09$0, [$1], 9;", "=r,l,~{memory}"(ptr %out)
  ret void
}
