; An OpenCL driver has none of a host's libraries, so an import of one is warned about.
; TARGETS: opencl
; FLAGS: --entry test
; WARNING: @checksum is not defined, so the module imports it
; VALID:
target triple = "x86_64-unknown-linux-gnu"
declare i32 @checksum(i32)

define void @test(ptr %out) {
  %sum = call i32 @checksum(i32 1)
  store i32 %sum, ptr %out
  ret void
}
