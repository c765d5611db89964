// Each particle is pulled by a few others, and then moves, ages and bounces.
typedef struct { float x, y, z; } Vector;
typedef struct { Vector position, velocity; float mass, age; } Particle;

static void add(Vector *to, Vector other, float scale) {
  to->x += other.x * scale, to->y += other.y * scale, to->z += other.z * scale;
}

__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void particles(global Particle *next, global const Particle *now, uint count) {
  uint id = get_global_id(0);
  Particle own = now[id];
  for (uint step = 1; step < count; step *= 2) {
    Particle other = now[id ^ step];
    add(&other.position, own.position, -1);
    Vector gap = other.position;
    add(&own.velocity, gap, other.mass / (gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + 1));
  }
  add(&own.position, own.velocity, 0.01f);
  own.age += 0.01f;
  if (own.position.y < 0.5f) own.position.y = 1 - own.position.y;
  next[id] = own;
}
