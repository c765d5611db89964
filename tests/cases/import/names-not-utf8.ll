; Names that are not UTF-8 stay apart, from each other and from one that is spelled as their escape.
; ASM-COUNT: 3 OpEntryPoint
target triple = "spir64"
define spir_kernel void @"k\E4"() { ret void }
define spir_kernel void @"k\F6"() { ret void }
define spir_kernel void @"k\5CF6"() { ret void }
