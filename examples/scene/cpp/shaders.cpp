// The shaders of ../shaders/src/lib.rs.
#include <spv.hpp>

using namespace spv;

struct Scene {
  float4 world_to_clip[4];
  float4 eye;
  float4 light;
};

SPV_VERTEX(place) {
  const float4 *columns = uniform<Scene, 0, 0>().world_to_clip;
  float3 position = input<float3, 0>();
  set_position(columns[0] * position.x + columns[1] * position.y + columns[2] * position.z + columns[3]);
  output<0>(position);
  output<1>(input<float3, 1>());
  output<2>(input<float2, 2>());
}

SPV_FRAGMENT(shade) {
  const Scene &scene = uniform<Scene, 0, 0>();
  float3 position = input<float3, 0>();
  float3 normal = normalize(input<float3, 1>());
  float3 to_light = normalize(scene.light.xyz - position);
  float3 to_eye = normalize(scene.eye.xyz - position);
  float diffuse = __builtin_fmaxf(dot(normal, to_light), 0);
  float shine = __builtin_powif(__builtin_fmaxf(dot(normal, normalize(to_light + to_eye)), 0), 64);
  float3 colour = Texture2d::at<0, 1>().sample(Sampler::at<0, 2>(), input<float2, 2>()).rgb;
  float3 lit = colour * (0.08f + diffuse) + 0.6f * shine;
  output<0>(float4{lit.r, lit.g, lit.b, 1});
}
