//! Vulkan's structs: those of the bindings, and the features that are newer than they are.

use std::ffi::c_void;
use std::marker::PhantomData;

pub use ash::vk::*;

macro_rules! feature_struct {
    ($name:ident = $number:literal { $($flag:ident)* }) => {
        #[repr(C)]
        pub struct $name<'a> {
            s_type: StructureType,
            pub p_next: *mut c_void,
            $(pub $flag: Bool32,)*
            chain: PhantomData<&'a ()>,
        }

        impl Default for $name<'_> {
            fn default() -> Self {
                let s_type = StructureType::from_raw($number);
                Self { s_type, p_next: std::ptr::null_mut(), $($flag: FALSE,)* chain: PhantomData }
            }
        }

        // SAFETY: it has the layout that its extension gives it, which starts as that of every struct in a chain does.
        unsafe impl ExtendsPhysicalDeviceFeatures2 for $name<'_> {}
    };
}

feature_struct!(PhysicalDeviceShaderUntypedPointersFeaturesKHR = 1_000_387_000 { shader_untyped_pointers });
feature_struct!(PhysicalDeviceShaderFmaFeaturesKHR = 1_000_579_000 {
    shader_fma_float16 shader_fma_float32 shader_fma_float64
});
