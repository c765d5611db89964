; TARGETS: opencl
; FLAGS: --with SPV_KHR_bfloat16
; ASM: OpTypeFloat 16 BFloat16KHR
; ASM-COUNT: 2 LinkageAttributes
target triple = "spir64-unknown-unknown"

declare spir_func bfloat @theirs(<2 x bfloat>)

define spir_func bfloat @ours(<2 x bfloat> %pair) {
  %x = call spir_func bfloat @theirs(<2 x bfloat> %pair)
  %twice = fadd bfloat %x, %x
  ret bfloat %twice
}
