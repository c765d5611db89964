//! What a vertex or a fragment shader knows and does, beside its parameters and its result.

use crate::platform;

/// In a vertex shader, the index of the vertex.
#[inline(always)]
pub fn vertex_index() -> u32 {
    platform::vertex_index()
}

/// In a vertex shader, the index of the instance.
#[inline(always)]
pub fn instance_index() -> u32 {
    platform::instance_index()
}

/// In a vertex shader, sets the width in pixels of a point.
#[inline(always)]
pub fn set_point_size(pixels: f32) {
    platform::set_point_size(pixels);
}

/// In a fragment shader, its place in the framebuffer, its depth, and the reciprocal of its `w`.
#[inline(always)]
pub fn fragment_position() -> [f32; 4] {
    let mut position = [0.0; 4];
    platform::fragment_position(&mut position);
    position
}

/// In a fragment shader, whether its triangle faces the front.
#[inline(always)]
pub fn is_front_facing() -> bool {
    platform::front_facing() != 0
}

/// In a fragment shader, replaces the depth. A shader that calls this must do so on every path.
#[inline(always)]
pub fn set_depth(depth: f32) {
    platform::set_depth(depth);
}

/// In a fragment shader, drops the fragment. The call returns, and nothing that the shader then does is seen.
#[inline(always)]
pub fn discard() {
    platform::discard();
}

/// In a fragment shader, how much a value changes from one pixel to the next along a row.
#[inline(always)]
pub fn dx(value: f32) -> f32 {
    platform::dx(value)
}

/// The same along a column.
#[inline(always)]
pub fn dy(value: f32) -> f32 {
    platform::dy(value)
}
