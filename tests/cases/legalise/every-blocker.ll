; One run names each cause once, however often it occurs.
; TARGETS: vulkan
; REFUSED: an alloca must have a constant size
; REFUSED: @missing is not defined
; REFUSED: it occurs 2 times
; REFUSED: @first is recursive
; REFUSED: @second is recursive
target triple = "spir64-unknown-unknown"
declare spir_func void @missing(ptr)

define internal spir_func void @first() {
  call spir_func void @first()
  ret void
}

define internal spir_func void @second() {
  call spir_func void @second()
  ret void
}

define spir_kernel void @test(i32 %count) {
  %values = alloca i32, i32 %count
  call spir_func void @missing(ptr %values)
  call spir_func void @missing(ptr null)
  call spir_func void @first()
  call spir_func void @second()
  ret void
}
