//! What a host must know to run a module: its entry points, their resources, and the features that the device needs.
//!
//! [`Compiled::reflection`](crate::Compiled::reflection) gives a [`Reflection`]. With serde, it is written as and read
//! from the JSON of `spv-compile --reflect`, so a program that runs kernels need not also compile them.
//!
//! ```
//! use spv_infer::reflection::ArgumentKind;
//! use spv_infer::{Options, Source, Target};
//!
//! let ir = r#"
//!     target triple = "spirv64-unknown-unknown"
//!     define spir_kernel void @fill(ptr addrspace(1) %out, i32 %value) {
//!       store i32 %value, ptr addrspace(1) %out
//!       ret void
//!     }"#;
//! let mut options = Options::default();
//! options.target = Some(Target::VULKAN);
//! let module = spv_infer::compile(&[Source::new("fill.ll", ir)], &options)?;
//!
//! let arguments = module.reflection().entry_points[0].arguments.as_deref().unwrap();
//! assert!(matches!(arguments[0].kind, ArgumentKind::StorageBuffer { set: 0, binding: 0, .. }));
//! assert!(matches!(arguments[1].kind, ArgumentKind::PushConstant { offset: 0, size: 4, .. }));
//! # Ok::<(), spv_infer::Error>(())
//! ```

#[doc(inline)]
pub use spv_infer_options::reflection::*;
