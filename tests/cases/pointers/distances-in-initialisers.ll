; An initialiser holds the distances from its own variable to another variable and to a function.
; TARGETS: vulkan
; EXPECT: 30 11 22
target triple = "spir64"

@numbers = internal addrspace(2) constant [3 x i32] [i32 10, i32 20, i32 30]
@distances = internal addrspace(2) constant [2 x i64] [
  i64 sub (i64 ptrtoint (ptr addrspace(2) @numbers to i64), i64 ptrtoint (ptr addrspace(2) @distances to i64)),
  i64 sub (i64 ptrtoint (ptr @eleven to i64), i64 ptrtoint (ptr addrspace(2) @distances to i64))
]

define internal spir_func i32 @eleven() {
  ret i32 11
}

define internal spir_func i32 @twenty_two() {
  ret i32 22
}

define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %base = ptrtoint ptr addrspace(2) @distances to i64
  %to.numbers = load i64, ptr addrspace(2) @distances
  %numbers.bits = add i64 %base, %to.numbers
  %numbers = inttoptr i64 %numbers.bits to ptr addrspace(2)
  %last = getelementptr i32, ptr addrspace(2) %numbers, i64 2
  %thirty = load i32, ptr addrspace(2) %last
  store i32 %thirty, ptr addrspace(1) %out

  %to.function = load i64, ptr addrspace(2) getelementptr (i64, ptr addrspace(2) @distances, i64 1)
  %function.bits = add i64 %base, %to.function
  %function = inttoptr i64 %function.bits to ptr
  %first = call spir_func i32 %function()
  %out.1 = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %first, ptr addrspace(1) %out.1

  ; With this one exposed too, the call above has a wrong function to choose.
  %other.bits = ptrtoint ptr @twenty_two to i64
  %other.same = or i64 %other.bits, 0
  %other = inttoptr i64 %other.same to ptr
  %second = call spir_func i32 %other()
  %out.2 = getelementptr i32, ptr addrspace(1) %out, i64 2
  store i32 %second, ptr addrspace(1) %out.2
  ret void
}
