//! Names the library by the version of its interface, which is what a program that links it asks the loader for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libspvinfer.so.1");
}
