//! Compiles `saxpy.ll` for WebGPU, and runs it through wgpu.

use std::error::Error;

use spv_infer::{Options, Source, Target};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    options.target = Some(Target::WEBGPU);
    options.workgroup_size = Some([4, 1, 1]);
    let compiled = spv_infer::compile(&[Source::new("saxpy.ll", include_str!("../../saxpy.ll"))], &options)?;

    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let source = wgpu::ShaderSource::SpirV(compiled.words().into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: Some("saxpy"),
        compilation_options: Default::default(),
        cache: None,
    });

    let buffer = |values: &[f32], usage| {
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents: bytemuck::cast_slice(values), usage })
    };
    let x = buffer(&[1.0, 2.0, 3.0, 4.0], BufferUsages::STORAGE);
    let y = buffer(&[0.5; 4], BufferUsages::STORAGE | BufferUsages::COPY_SRC);
    // The plain values come after the buffers, padded to 16 bytes. `compiled.reflection()` gives each place.
    let a = buffer(&[10.0, 0.0, 0.0, 0.0], BufferUsages::UNIFORM);
    let entries = [(0, &x), (1, &y), (2, &a)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let layout = &pipeline.get_bind_group_layout(0);
    let arguments = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &arguments, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    queue.submit([encoder.finish()]);

    DownloadBuffer::read_buffer(&device, &queue, &y.slice(..), |bytes| {
        println!("y: {:?}", bytemuck::cast_slice::<u8, f32>(&bytes.expect("the buffer can be read")));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}
