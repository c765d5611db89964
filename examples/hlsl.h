// Stands in for the header that Debian's clang lacks. With `-finclude-default-header`, clang declares the resources.
typedef unsigned int uint;
typedef vector<uint, 2> uint2;
typedef vector<uint, 3> uint3;
typedef vector<int, 4> int4;
typedef vector<float, 2> float2;
typedef vector<float, 3> float3;
typedef vector<float, 4> float4;
