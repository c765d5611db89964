// The variables of a scheme never become the pointees of a struct that other functions share.
// TARGETS: opencl
// BUILD: clang-22 -O0 -target x86_64-linux-gnu
// INFER: %struct.table = { i8*, i8* }
// INFER: @pick : ∀a. (%struct.table*, a*) -> a*
// VALID:
struct table { void *read, *write; };
struct table files;

void *pick(struct table *table, void *data) { return table->read == table->write ? data : 0; }
void *use(void *data) { return pick(&files, data); }
