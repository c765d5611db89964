#version 450

layout(set = 0, binding = 0) uniform Scene { mat4 world_to_clip; vec4 eye; vec4 light; };

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(location = 2) out vec2 out_uv;

void main() {
  gl_Position = world_to_clip * vec4(position, 1.0);
  out_position = position;
  out_normal = normal;
  out_uv = uv;
}
