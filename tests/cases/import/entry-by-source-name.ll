; An entry point can be named as its source and the messages name it.
; FLAGS: --entry test --entry "image::blur(int*)"
; ASM: "test"
; ASM: "image::blur(int*)"
; EXPECT: 7
target triple = "x86_64-linux-gnu"
define void @_Z4testPjPKj(ptr %out, ptr %in) {
  store i32 7, ptr %out
  ret void
}
define void @_ZN5image4blurEPi(ptr %pixels) { ret void }
define void @_ZN5image4blurEPf(ptr %pixels) { ret void }
