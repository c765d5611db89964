//! The external names that `cpu` has a twin of.

macro_rules! external_names {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        unsafe extern "C" {$(
            #[link_name = concat!("spv_", stringify!($name))]
            pub safe fn $name($($parameter: $type),*) $(-> $result)?;
        )*}
    };
}

external_names! {
    fn global_id(axis: u32) -> u32;
    fn local_id(axis: u32) -> u32;
    fn group_id(axis: u32) -> u32;
    fn global_size(axis: u32) -> u32;
    fn local_size(axis: u32) -> u32;
    fn num_groups(axis: u32) -> u32;
    fn barrier();

    fn vertex_index() -> u32;
    fn instance_index() -> u32;
    fn set_point_size(pixels: f32);
    fn fragment_position(position: &mut [f32; 4]);
    fn front_facing() -> u32;
    fn set_depth(depth: f32);
    fn discard();
    fn dx(value: f32) -> f32;
    fn dy(value: f32) -> f32;
}
