; `mesh->points[i].y`, as an optimiser leaves it. The GEP names `point`, but TBAA shows that none lies at byte 0.
; TARGETS: opencl
; INFER: %s1 = { %struct.point } 16 bytes, members at 4
; INFER: @height(%s1* %mesh, i64 %i)
; VALID:
target triple = "x86_64-linux-gnu"
%struct.point = type { float, float, float }
define float @height(ptr %mesh, i64 %i) {
  %step = getelementptr %struct.point, ptr %mesh, i64 %i
  %y = getelementptr i8, ptr %step, i64 8
  %value = load float, ptr %y, !tbaa !0
  ret float %value
}
!0 = !{!1, !2, i64 4}
!1 = !{!"point", !2, i64 0, !2, i64 4, !2, i64 8}
!2 = !{!"float", !3, i64 0}
!3 = !{!"omnipotent char", !4, i64 0}
!4 = !{!"Simple C/C++ TBAA"}
