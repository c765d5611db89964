//! What is drawn.

use std::f32::consts::TAU;

use glam::{Mat4, Vec3, vec2, vec3};
use scene_shaders::{Point, Scene};

pub const PAINT_SIZE: u32 = 16;

/// Three points for each triangle.
pub fn points() -> Vec<Point> {
    const STEPS: u16 = 64;
    let point = |around: u16, across: u16| {
        let place = vec2(around.into(), across.into()) / f32::from(STEPS);
        let outward = vec3((TAU * place.x).cos(), 0.0, (TAU * place.x).sin());
        let normal = outward * (TAU * place.y).cos() + Vec3::Y * (TAU * place.y).sin();
        Point { position: outward + 0.45 * normal, normal, uv: place * vec2(12.0, 5.0) }
    };
    let square = |(x, y)| [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(dx, dy)| point(x + dx, y + dy));
    (0..STEPS).flat_map(|x| (0..STEPS).map(move |y| (x, y))).flat_map(square).collect()
}

/// A chequerboard of two by two squares.
pub fn paint() -> Vec<u8> {
    let is_light = |index: u32| (index % PAINT_SIZE < PAINT_SIZE / 2) == (index / PAINT_SIZE < PAINT_SIZE / 2);
    let colour = |index| if is_light(index) { [240, 225, 200, 255] } else { [205, 75, 30, 255] };
    (0..PAINT_SIZE * PAINT_SIZE).flat_map(colour).collect()
}

pub fn scene() -> Scene {
    let eye = vec3(0.0, 3.0, 3.2);
    let world_to_clip = Mat4::perspective_rh(0.75, 1.0, 0.1, 10.0) * Mat4::look_at_rh(eye, -0.2 * Vec3::Y, Vec3::Y);
    Scene { world_to_clip, eye: eye.extend(1.0), light: vec3(-3.0, 4.0, 2.0).extend(1.0) }
}
