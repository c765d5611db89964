; One run names each cause once, however often it occurs.
; TARGETS: vulkan
; REFUSED: inline assembly has no meaning
; REFUSED: @missing is not defined
; REFUSED: it occurs 2 times
; REFUSED: @first is recursive
; REFUSED: @second is recursive
target triple = "spir64-unknown-unknown"
declare spir_func void @missing(ptr)
declare spir_func i32 @_Z15sub_group_electv()

define internal spir_func void @first() {
  %chosen = call spir_func i32 @_Z15sub_group_electv()
  call spir_func void @first()
  ret void
}

define internal spir_func void @second() {
  %chosen = call spir_func i32 @_Z15sub_group_electv()
  call spir_func void @second()
  ret void
}

define spir_kernel void @test(i32 %count) {
  %values = alloca i32, i32 %count
  call void asm sideeffect "hlt", ""()
  call spir_func void @missing(ptr %values)
  call spir_func void @missing(ptr null)
  call spir_func void @first()
  call spir_func void @second()
  ret void
}
