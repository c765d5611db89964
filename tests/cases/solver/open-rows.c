// A report claims no member that the code does not show, and keeps apart two structs that nothing joins.
// TARGETS: opencl
// BUILD: clang-22 -O2 -fno-strict-aliasing -fdiscard-value-names
// INFER: %s1 = { i16, i16 } 6 bytes, members at 0, 4
// INFER: %s2 = { double } 32 bytes, members at 24
// INFER: %s3 = { i16, i16 } 6 bytes, members at 0, 4
// INFER: @last(%s2* %0)
// INFER: @span(%s3* %0)
// INFER: @area(%s1* %0)
// VALID:
struct sample { char *label; long id, time; double value; };
struct range { short low, step, high; };
struct box { short width, depth, height; };

double last(struct sample *sample) { return sample->value; }
int span(struct range *range) { return range->high - range->low; }
int area(struct box *box) { return box->width * box->height; }
