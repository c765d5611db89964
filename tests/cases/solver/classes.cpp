// Mangled names give classes, TBAA their members and bases, and a landing pad is read like other code.
// TARGETS: opencl
// BUILD: clang-22 -O2 -target x86_64-linux-gnu -fexceptions -fno-discard-value-names
// INFER: %struct.Engine = { %struct.Part, %struct.Size, i32 }
// INFER: %struct.Part = { i64, i32 }
// INFER: %struct.Size = { float, float }
// INFER: (%struct.Engine* %this, %struct.Size* %size)
// INFER: (%struct.Engine* %this, %struct.Part* %spare)
// INFER: @_Z7attemptv()
// INFER: %struct.Part*
// INFER-NOT: %struct.Part = { i64, i32,
struct Part { long serial; int stock; };
struct Size { float width, height; };
struct Engine : Part {
  Size size;
  int valves;
  int resize(const Size &size);
  void discard(Part *spare);
};

int Engine::resize(const Size &size) { this->size = size; return valves + stock; }
void Engine::discard(Part *spare) {}

void risk();
Part *culprit();
long attempt() {
  try { risk(); } catch (...) { return culprit()->stock; }
  return 0;
}
