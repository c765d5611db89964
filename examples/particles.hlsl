// Moves particles one step under gravity, and bounces them off the ground.
//   clang-22 -cc1 -triple spirv1.6-unknown-vulkan1.3-compute -x hlsl -hlsl-entry main -finclude-default-header \
//     -I. -O2 -emit-llvm particles.hlsl -o particles.ll
//   spv-compile particles.ll -o particles.spv
struct Particle {
  float2 position;
  float2 velocity;
};

[[vk::binding(0)]] RWStructuredBuffer<Particle> Particles;
[[vk::binding(1)]] cbuffer Step {
  float2 gravity;
  float seconds;
  uint count;
};

void bounce(inout Particle particle) {
  if (particle.position.y >= 0) return;
  particle.position.y *= -1;
  particle.velocity.y *= -0.5;
}

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
  if (id >= count) return;
  Particle particle = Particles[id];
  particle.velocity += gravity * seconds;
  particle.position += particle.velocity * seconds;
  bounce(particle);
  Particles[id] = particle;
}
