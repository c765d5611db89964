//! A textured surface under one light. The host fills `Scene` from this same declaration.

#![forbid(unsafe_code)]

use bytemuck::{Pod, Zeroable};
use spv_infer_kernel::glam::{Mat4, Vec2, Vec3, Vec4};
use spv_infer_kernel::{Sampler, Texture2d, Varyings, fragment, vertex};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scene {
    pub world_to_clip: Mat4,
    pub eye: Vec4,
    pub light: Vec4,
}

#[derive(Clone, Copy, Pod, Zeroable, Varyings)]
#[repr(C)]
pub struct Point {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
}

#[vertex]
pub fn place(point: Point, #[binding(0, 0)] scene: &Scene) -> (Vec4, Point) {
    (scene.world_to_clip * point.position.extend(1.0), point)
}

#[fragment]
pub fn shade(
    point: Point,
    #[binding(0, 0)] scene: &Scene,
    #[binding(0, 1)] paint: &Texture2d,
    #[binding(0, 2)] sampler: &Sampler,
) -> Vec4 {
    let normal = point.normal.normalize();
    let to_light = (scene.light.truncate() - point.position).normalize();
    let to_eye = (scene.eye.truncate() - point.position).normalize();
    let diffuse = normal.dot(to_light).max(0.0);
    let shine = normal.dot((to_light + to_eye).normalize()).max(0.0).powi(64);
    let colour = Vec4::from(paint.sample(sampler, point.uv)).truncate();
    (colour * (0.08 + diffuse) + 0.6 * shine).extend(1.0)
}

#[test]
fn a_surface_that_faces_away_has_only_ambient_light() {
    let scene = Scene { world_to_clip: Mat4::IDENTITY, eye: Vec4::Z, light: Vec4::Z };
    let point = Point { position: Vec3::ZERO, normal: -Vec3::Z, uv: Vec2::splat(0.5) };
    let paint = Texture2d::new([2, 1], [[1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]]);
    assert_eq!(shade(point, &scene, &paint, &Sampler::LINEAR), Vec4::new(0.04, 0.0, 0.04, 1.0));
}
