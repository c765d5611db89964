//! What passes into and out of a vertex or a fragment shader.

/// Values that take consecutive locations: numbers, `bool`, arrays of two to four numbers, `[[f32; N]; M]` with a location for
/// each row, tuples, and structs that derive this. With the feature `glam`, so do its vectors and matrices.
///
/// A field of such a struct may be `#[flat]`, `#[no_perspective]` or `#[centroid]`. Integers are always flat.
#[diagnostic::on_unimplemented(note = "derive `Varyings` for a struct; a resource needs `#[binding(set, binding)]`")]
pub trait Varyings: Sized {
    /// How many locations it takes.
    const LOCATIONS: u32;

    #[doc(hidden)]
    fn input(location: u32, interpolation: u32) -> Self;

    #[doc(hidden)]
    fn output(self, location: u32, interpolation: u32);
}

/// A component of the vector that one location holds.
trait Component: Copy + Default {
    fn input<const N: usize>(location: u32, interpolation: u32) -> [Self; N];
    fn output<const N: usize>(vector: [Self; N], location: u32, interpolation: u32);
}

macro_rules! components {
    ($($type:ident)*) => {$(
        const _: () = {
            // Only an entry point calls these, and a build for the CPU has none.
            unsafe extern "C" {
                #[link_name = concat!("spv_input_", stringify!($type))]
                fn input(to: *mut $type, location: u32, count: u32, interpolation: u32);
                #[link_name = concat!("spv_output_", stringify!($type))]
                fn output(from: *const $type, location: u32, count: u32, interpolation: u32);
            }

            impl Component for $type {
                #[inline(always)]
                fn input<const N: usize>(location: u32, interpolation: u32) -> [Self; N] {
                    let mut vector = [Self::default(); N];
                    // SAFETY: the array has that many components.
                    unsafe { input(vector.as_mut_ptr(), location, N as u32, interpolation) };
                    vector
                }

                #[inline(always)]
                fn output<const N: usize>(vector: [Self; N], location: u32, interpolation: u32) {
                    // SAFETY: the array has that many components.
                    unsafe { output(vector.as_ptr(), location, N as u32, interpolation) };
                }
            }
        };

        impl<const N: usize> Varyings for [$type; N] {
            const LOCATIONS: u32 = {
                assert!(1 <= N && N <= 4, "a location holds one to four numbers");
                1
            };

            #[inline(always)]
            fn input(location: u32, interpolation: u32) -> Self {
                Component::input(location, interpolation)
            }

            #[inline(always)]
            fn output(self, location: u32, interpolation: u32) {
                Component::output(self, location, interpolation);
            }
        }

        passed_as!($type => [$type; 1], |[only]| only, |value| [value]);
    )*};
}

/// A type that is converted to and from another, which is passed.
macro_rules! passed_as {
    ($type:ty => $passed:ty, $from:expr, $to:expr) => {
        impl Varyings for $type {
            const LOCATIONS: u32 = <$passed>::LOCATIONS;

            #[inline(always)]
            fn input(location: u32, interpolation: u32) -> Self {
                let from: fn($passed) -> Self = $from;
                from(Varyings::input(location, interpolation))
            }

            #[inline(always)]
            fn output(self, location: u32, interpolation: u32) {
                let to: fn(Self) -> $passed = $to;
                Varyings::output(to(self), location, interpolation);
            }
        }
    };
}

components!(f32 i32 u32);
passed_as!(bool => u32, |word| word != 0, u32::from);

#[cfg(feature = "glam")]
const _: () = {
    use glam::*;

    macro_rules! vectors {
        ($($type:ty => $array:ty),*) => { $(passed_as!($type => $array, Self::from, Self::into);)* };
    }
    vectors!(Vec2 => [f32; 2], Vec3 => [f32; 3], Vec3A => [f32; 3], Vec4 => [f32; 4]);
    vectors!(IVec2 => [i32; 2], IVec3 => [i32; 3], IVec4 => [i32; 4], UVec2 => [u32; 2], UVec3 => [u32; 3], UVec4 => [u32; 4]);
    passed_as!(Mat2 => [[f32; 2]; 2], |columns| Self::from_cols_array_2d(&columns), |matrix| matrix.to_cols_array_2d());
    passed_as!(Mat3 => [[f32; 3]; 3], |columns| Self::from_cols_array_2d(&columns), |matrix| matrix.to_cols_array_2d());
    passed_as!(Mat4 => [[f32; 4]; 4], |columns| Self::from_cols_array_2d(&columns), |matrix| matrix.to_cols_array_2d());
};

/// No loop takes the rows, since each location must be a constant however little is unrolled.
macro_rules! matrices {
    ($($count:literal: $($row:literal)*;)*) => {$(
        impl<const N: usize> Varyings for [[f32; N]; $count] {
            const LOCATIONS: u32 = $count * <[f32; N]>::LOCATIONS;

            #[inline(always)]
            fn input(location: u32, interpolation: u32) -> Self {
                [$(Varyings::input(location + $row, interpolation)),*]
            }

            #[inline(always)]
            fn output(self, location: u32, interpolation: u32) {
                $(self[$row].output(location + $row, interpolation);)*
            }
        }
    )*};
}

matrices!(2: 0 1; 3: 0 1 2; 4: 0 1 2 3;);

impl Varyings for () {
    const LOCATIONS: u32 = 0;

    #[inline(always)]
    fn input(_: u32, _: u32) {}

    #[inline(always)]
    fn output(self, _: u32, _: u32) {}
}

/// A tuple is its first member, and then the tuple of the rest.
macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        impl<$first: Varyings, $($rest: Varyings),*> Varyings for ($first, $($rest,)*) {
            const LOCATIONS: u32 = $first::LOCATIONS $(+ $rest::LOCATIONS)*;

            #[inline(always)]
            fn input(location: u32, interpolation: u32) -> Self {
                let ($($rest,)*) = Varyings::input(location + $first::LOCATIONS, interpolation);
                ($first::input(location, interpolation), $($rest,)*)
            }

            #[inline(always)]
            fn output(self, location: u32, interpolation: u32) {
                let ($first, $($rest,)*) = self;
                $first.output(location, interpolation);
                ($($rest,)*).output(location + $first::LOCATIONS, interpolation);
            }
        }
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);
