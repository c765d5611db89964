// A boolean passes as a word, and a vector of three doubles takes two locations.
// TARGETS: vulkan1.3
// BUILD: clang-22 -triple spirv1.6-unknown-vulkan1.3-pixel -O0
// BUILD: clang-22 -triple spirv1.6-unknown-vulkan1.3-pixel -O3
// ASM-COUNT: 2 Flat
// REFLECTION: "inputs"
// REFLECTION: "location": 0
// REFLECTION: "location": 2
// REFLECTION: "location": 3
// REFLECTION: "outputs"
float4 main(vector<double, 3> wide : WIDE, bool is_lit : LIT, float shade : SHADE) : SV_Target {
  return is_lit ? shade : (float)wide.z;
}
