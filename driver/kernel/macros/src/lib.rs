//! The attributes of `spv-infer-kernel`. Each leaves the user's function as it is, and adds an entry point that calls it.

mod function;
mod kernel;
mod shader;
mod varyings;

use proc_macro::TokenStream;
use quote::ToTokens;

/// Makes a function a kernel, with workgroups of `workgroup_size = 64` or `workgroup_size = [8, 8]`. The default is 64.
///
/// | Parameter | The host passes | Each invocation gets |
/// |---|---|---|
/// | `T` | a value | a copy |
/// | `&[T]`, `&T` | a buffer | all of it or its first element, to read |
/// | `&mut T` | a buffer | the element at its `global_index()`; one that has none ends at once |
/// | `&[Slot<T>]` | a buffer | all of it, to read and write |
/// | `&Texture<…>`, `&Sampler` | an image, a sampler | the same |
/// | `#[shared] &[Slot<T>; N]` | nothing | its workgroup's memory, which starts as zeros |
///
/// `name::run_on_cpu(size, arguments…)` runs a launch on the CPU, with slices for buffers.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    with_entry_point(item, |function| kernel::expand(options.into(), function))
}

/// Makes a function a vertex shader. It returns its position, or a tuple of that and of `Varyings`.
///
/// | Parameter | Is |
/// |---|---|
/// | any `Varyings` | inputs, at the next locations |
/// | `#[binding(set, binding)] &T` | a uniform buffer |
/// | `#[binding(set, binding)] &[T]` or `&[Slot<T>]` | a storage buffer |
/// | `#[binding(set, binding)] &Texture<…>` or `&Sampler` | a texture or a sampler |
/// | `#[push_constants] &T` | the push constants |
#[proc_macro_attribute]
pub fn vertex(options: TokenStream, item: TokenStream) -> TokenStream {
    with_entry_point(item, |function| shader::expand(shader::Stage::Vertex, options.into(), function))
}

/// Makes a function a fragment shader. Its parameters are as for [`macro@vertex`], and it returns its colours as `Varyings`.
#[proc_macro_attribute]
pub fn fragment(options: TokenStream, item: TokenStream) -> TokenStream {
    with_entry_point(item, |function| shader::expand(shader::Stage::Fragment, options.into(), function))
}

/// Lets a struct pass between stages, with its fields at consecutive locations.
#[proc_macro_derive(Varyings, attributes(flat, no_perspective, centroid))]
pub fn varyings(item: TokenStream) -> TokenStream {
    syn::parse(item).and_then(varyings::derive).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn with_entry_point(
    item: TokenStream,
    expand: impl FnOnce(function::Function) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let mut item = syn::parse_macro_input!(item as syn::ItemFn);
    let added = function::Function::take_from(&mut item).and_then(expand);
    let mut tokens = item.into_token_stream();
    tokens.extend(added.unwrap_or_else(syn::Error::into_compile_error));
    tokens.into()
}
