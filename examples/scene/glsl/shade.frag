#version 450

layout(set = 0, binding = 0) uniform Scene { mat4 world_to_clip; vec4 eye; vec4 light; };
layout(set = 0, binding = 1) uniform texture2D paint;
layout(set = 0, binding = 2) uniform sampler filtering;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 raw_normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec4 result;

void main() {
  vec3 normal = normalize(raw_normal);
  vec3 to_light = normalize(light.xyz - position);
  vec3 to_eye = normalize(eye.xyz - position);
  float diffuse = max(dot(normal, to_light), 0.0);
  float shine = pow(max(dot(normal, normalize(to_light + to_eye)), 0.0), 64.0);
  vec3 colour = texture(sampler2D(paint, filtering), uv).rgb;
  result = vec4(colour * (0.08 + diffuse) + 0.6 * shine, 1.0);
}
