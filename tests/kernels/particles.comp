#version 450
struct Vector { float x, y, z; };
struct Particle { Vector position, velocity; float mass, age; };
layout(local_size_x = 64) in;
layout(binding = 0) buffer Next { Particle next[]; };
layout(binding = 1) readonly buffer Now { Particle now[]; };
layout(push_constant) uniform Arguments { uint count; };

void add(inout Vector to, Vector other, float scale) {
  to.x += other.x * scale, to.y += other.y * scale, to.z += other.z * scale;
}

void main() {
  uint id = gl_GlobalInvocationID.x;
  Particle own = now[id];
  for (uint step = 1; step < count; step *= 2) {
    Particle other = now[id ^ step];
    add(other.position, own.position, -1);
    Vector gap = other.position;
    add(own.velocity, gap, other.mass / (gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + 1));
  }
  add(own.position, own.velocity, 0.01);
  own.age += 0.01;
  if (own.position.y < 0.5) own.position.y = 1 - own.position.y;
  next[id] = own;
}
