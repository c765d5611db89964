// BUILD: clang-22 -O2 -g -gdwarf-5 -gembed-source
// FLAGS: -g
// ASM: OpSource
// ASM: OpMemberName...0 "mass"
// ASM: OpMemberName...1 "age"
// ASM: OpLine
struct particle { float mass; int age; };
kernel void test(global struct particle *all) { all[get_global_id(0)].mass += all[3].age; }
