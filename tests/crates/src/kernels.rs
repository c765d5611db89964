use spv_infer_kernel::Texture;
use spv_infer_run::{Addressing, Channel, ImageFormat, Order, Result, Sampler, Shape};
use test_kernels::*;

spv_infer_run::bindings!(mod gpu = "test_kernels");

pub fn compare_with_cpu() -> Result<()> {
    let gpu = gpu::load()?;
    arguments(&gpu)?;
    shared_memory(&gpu)?;
    subgroups(&gpu)?;
    textures(&gpu)?;
    features(&gpu)?;
    panics(&gpu)
}

fn arguments(gpu: &gpu::Kernels) -> Result<()> {
    let step = Step { scale: 3.0, offsets: [10, 20], total: 1 << 40 };
    let mut expected = [[0; 2]; 11];
    values::run_on_cpu([4, 3], 5, step, &[step], &[1, 2, 3], &mut expected);
    assert_eq!(expected[6], [(1 << 40) + 15 + 9, 312]);
    let mut out = gpu.zeroed_buffer(11)?;
    gpu.values([4, 3], 5, step, &gpu.buffer(&[step])?, &gpu.buffer(&[1, 2, 3])?, &mut out)?;
    assert_eq!(out.read()?, expected);
    Ok(())
}

fn shared_memory(gpu: &gpu::Kernels) -> Result<()> {
    let mut expected: Vec<[u16; 3]> = (0..13).map(|index| [index, index + 100, index + 1000]).collect();
    let mut expected_bytes = [0; 13];
    let mut items = gpu.buffer(&expected)?;
    let mut bytes = gpu.buffer(&expected_bytes)?;
    nested::reverse::run_on_cpu(13, &mut expected, &mut expected_bytes);
    assert_eq!(expected_bytes[6..], [101, 100, 0, 0, 0, 112, 111]);
    gpu.reverse(13, &mut items, &mut bytes)?;
    assert_eq!((items.read()?, bytes.read()?), (expected, expected_bytes.into()));
    Ok(())
}

fn subgroups(gpu: &gpu::Kernels) -> Result<()> {
    let numbers: Vec<i32> = (-20..44).collect();
    let mut expected = ([0; 2], [0.0]);
    totals::run_on_cpu(64, &numbers, &mut expected.0, &mut expected.1);
    assert_eq!(expected, ([736, -20], [736.0]));
    let mut whole = gpu.zeroed_buffer(2)?;
    let mut real = gpu.zeroed_buffer(1)?;
    gpu.totals(64, &gpu.buffer(&numbers)?, &mut whole, &mut real)?;
    assert_eq!((whole.read()?, real.read()?), (expected.0.into(), expected.1.into()));
    Ok(())
}

fn textures(gpu: &gpu::Kernels) -> Result<()> {
    let texels = [0.0, 16.0, 32.0, 64.0].map(|red| [red, 0.0, 0.0, 1.0]);
    let expected = Texture::new([4, 4], [[0.0; 4]; 16]);
    enlarge::run_on_cpu([6, 6], &Texture::new([2, 2], texels), &spv_infer_kernel::Sampler::LINEAR, &expected);
    let expected: Vec<[f32; 4]> = (0..16).flat_map(|index| expected.fetch([index % 4, index / 4], 0)).collect();

    let format = |side| ImageFormat::new(Shape::Plane, [side; 2], Order::Rgba, Channel::F32);
    let large = gpu.device().image(&format(4), &[[0.0f32; 4]; 16])?;
    let mut sampler = Sampler::default();
    sampler.linear = true;
    sampler.addressing = Addressing::ClampToEdge;
    gpu.enlarge([6, 6], &gpu.device().image(&format(2), &texels)?, sampler, &large)?;
    assert_eq!(large.read::<[f32; 4]>()?, expected);

    let narrow = gpu.device().image(&ImageFormat::new(Shape::Plane, [1, 1], Order::R, Channel::F32), &[0.0f32])?;
    assert!(gpu.enlarge([2, 2], &large, sampler, &narrow).unwrap_err().to_string().contains("Rgba32f"));
    Ok(())
}

/// A device has those that the host asks of the kernels' crate.
fn features(gpu: &gpu::Kernels) -> Result<()> {
    let mut total = gpu.zeroed_buffer(1)?;
    gpu.count(3, &mut total)?;
    assert_eq!(total.read()?, [2 * 4 * 2]);
    Ok(())
}

fn panics(gpu: &gpu::Kernels) -> Result<()> {
    let mut indices = gpu.buffer(&[1, 2])?;
    let error = gpu.look_up(2, &gpu.buffer(&[7, 8])?, &mut indices).unwrap_err().to_string();
    assert!(error.contains("kernels/src/lib.rs:"), "{error}");
    assert_eq!(indices.read()?, [8, 2]);
    assert!(gpu.look_up(2, &gpu.buffer(&[])?, &mut indices).is_err());
    Ok(())
}
