; What an imported `new` gives must go back to the same heap.
; TARGETS: opencl
; ASM: LinkageAttributes "_ZdlPv" Import
target triple = "x86_64-linux-gnu"

declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)

define ptr @renew(ptr %old) {
  call void @_ZdlPv(ptr %old)
  %new = call ptr @_Znwm(i64 4)
  ret ptr %new
}
