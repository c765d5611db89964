// Stands in for clang's own header, which Debian leaves out.
typedef unsigned int uint;
typedef vector<uint, 2> uint2;
typedef vector<uint, 3> uint3;
typedef vector<int, 4> int4;
typedef vector<float, 2> float2;
typedef vector<float, 3> float3;
typedef vector<float, 4> float4;
