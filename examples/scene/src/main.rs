//! Draws a torus to `scene.png` with the shaders in Rust, and compares it with what the same shaders in GLSL draw.
//! An argument names a `.spv` file with other shaders to compare, such as those that `cpp` builds.

mod draw;
mod torus;

use std::error::Error;
use std::fs::{self, File};

use draw::{Canvas, SIZE};
use wgpu::ShaderSource;
use wgpu::naga::ShaderStage;

const SHADERS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/scene_shaders.spv"));

fn main() -> Result<(), Box<dyn Error>> {
    let canvas = Canvas::new()?;
    let draw_spirv = |bytes| canvas.draw(["place", "shade"].map(|name| (wgpu::util::make_spirv(bytes), name)));
    let picture = draw_spirv(SHADERS)?;
    let mut png = png::Encoder::new(File::create("scene.png")?, SIZE, SIZE);
    png.set_color(png::ColorType::Rgba);
    png.write_header()?.write_image_data(&picture)?;
    println!("wrote scene.png");

    let glsl = |text: &'static str, stage| (ShaderSource::Glsl { shader: text.into(), stage, defines: &[] }, "main");
    let vertex = glsl(include_str!("../glsl/place.vert"), ShaderStage::Vertex);
    let fragment = glsl(include_str!("../glsl/shade.frag"), ShaderStage::Fragment);
    compare(&picture, &canvas.draw([vertex, fragment])?, "GLSL")?;
    if let Some(path) = std::env::args().nth(1) {
        compare(&picture, &draw_spirv(&fs::read(&path)?)?, &path)?;
    }
    Ok(())
}

/// GLSL's functions are not exact, so a colour may round the other way.
fn compare(picture: &[u8], other: &[u8], name: &str) -> Result<(), String> {
    let most = picture.iter().zip(other).map(|(ours, theirs)| ours.abs_diff(*theirs)).max().unwrap_or(0);
    println!("{name} differs by at most {most} in 255");
    if most <= 1 { Ok(()) } else { Err(format!("{name} draws another picture")) }
}
