; A hint that is false changes no result: this metadata puts both words at one offset of two different structs.
; EXPECT: 2 3
target triple = "spir64-unknown-unknown"
define spir_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %in.1 = getelementptr i8, ptr addrspace(1) %in, i64 4
  %in.2 = getelementptr i8, ptr addrspace(1) %in, i64 8
  %out.1 = getelementptr i8, ptr addrspace(1) %out, i64 4
  %two = load i32, ptr addrspace(1) %in.1, !tbaa !5
  %three = load float, ptr addrspace(1) %in.2, !tbaa !5
  store i32 %two, ptr addrspace(1) %out, !tbaa !6
  store float %three, ptr addrspace(1) %out.1, !tbaa !6
  ret void
}

!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!3 = !{!"first", !1, i64 0, !1, i64 4}
!4 = !{!"second", !1, i64 0, !1, i64 2}
!5 = !{!3, !1, i64 4}
!6 = !{!4, !1, i64 2}
