; FLAGS: --entry image::blur
; REFUSED: several functions are called `image::blur`
; REFUSED: `image::blur(int*)`, `image::blur(float*)`
target triple = "x86_64-linux-gnu"
define void @_ZN5image4blurEPi(ptr %pixels) { ret void }
define void @_ZN5image4blurEPf(ptr %pixels) { ret void }
