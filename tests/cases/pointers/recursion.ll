; REFUSED: @even is recursive
; REFUSED: call chain: @test -> @even -> @odd -> @even
target triple = "spirv64-unknown-unknown"
define internal spir_func void @even() {
  call spir_func void @odd()
  ret void
}

define internal spir_func void @odd() {
  call spir_func void @even()
  ret void
}

define spir_kernel void @test() {
  call spir_func void @even()
  ret void
}
