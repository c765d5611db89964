//! Draws each fragment shader over 4 × 4 pixels, from its SPIR-V and from its WGSL.

use spv_infer_kernel::cpu::Invocation;
use test_shaders::{Passed, passed};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::*;

const SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/test_shaders.spv"));
const WGSL: &str = include_str!(concat!(env!("OUT_DIR"), "/test_shaders.wgsl"));
const NUMBERS: [f32; 8] = [1.0, 2.0, 4.0, 8.0, 16.0, 0.0, 0.0, 0.0];
const TEXELS: [[[u8; 4]; 4]; 2] =
    [[[255, 0, 0, 0], [0, 255, 0, 0], [0; 4], [255; 4]], [[0; 4], [255; 4], [0, 0, 255, 0], [255, 0, 0, 0]]];
const DEPTHS: [u16; 4] = [0, 0xffff, 0x8000, 0x4000];

pub fn compare_with_cpu() {
    use spv_infer_kernel::{Sampler, Texture};
    let adapter = pollster::block_on(Instance::default().request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let gpu = Gpu { device, queue };

    let buffer = gpu.buffer(bytemuck::cast_slice(&NUMBERS), BufferUsages::STORAGE | BufferUsages::UNIFORM);
    let last = NUMBERS.first_chunk().unwrap();
    gpu.check("inputs", 0, &[buffer.as_entire_binding(), buffer.as_entire_binding()], |from| {
        test_shaders::inputs(from, &NUMBERS, last)
    });

    let views = TEXELS.map(|texels| gpu.texture(TextureFormat::Rgba8Unorm, texels.as_flattened()));
    let sampler = gpu.device.create_sampler(&Default::default());
    let resources = [
        BindingResource::TextureView(&views[0]),
        BindingResource::TextureView(&views[1]),
        BindingResource::Sampler(&sampler),
    ];
    let [first, second] =
        TEXELS.map(|texels| Texture::new([2, 2], texels.map(|texel| texel.map(|it| f32::from(it) / 255.0))));
    gpu.check("textures", 2, &resources, |from| test_shaders::textures(from, &first, &second, &Sampler::NEAREST));

    let view = gpu.texture(TextureFormat::Depth16Unorm, bytemuck::cast_slice(&DEPTHS));
    let sampler = gpu
        .device
        .create_sampler(&SamplerDescriptor { compare: Some(CompareFunction::LessEqual), ..Default::default() });
    let resources = [BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
    let depths = Texture::new([2, 2], DEPTHS.map(|depth| [f32::from(depth) / 65535.0; 4]));
    gpu.check("shadows", 5, &resources, |from| test_shaders::shadows(from, &depths, &Sampler::NEAREST));

    gpu.check("slopes", 0, &[], |_| [0.25, 0.0, 0.0, 0.25]);
}

struct Gpu {
    device: Device,
    queue: Queue,
}

impl Gpu {
    /// The resources have consecutive bindings from `first`.
    fn check(&self, name: &str, first: u32, resources: &[BindingResource], on_cpu: impl Fn(Passed) -> [f32; 4]) {
        let pixel = |index: u8| {
            let [x, y] = [index % 4, index / 4].map(|it| f32::from(it) + 0.5);
            let invocation = Invocation { fragment_position: [x, y, 0.5, 1.0], ..Invocation::default() };
            let (colour, effects) = invocation.run(|| on_cpu(passed([x / 4.0, y / 4.0])));
            if effects.is_discarded { [0.0; 4] } else { colour }
        };
        let expected: Vec<[f32; 4]> = (0..16).map(pixel).collect();
        let entry = |(binding, resource)| BindGroupEntry { binding, resource };
        let entries: Vec<_> = (first..).zip(resources.iter().cloned()).map(entry).collect();
        for source in [util::make_spirv(SPIRV), ShaderSource::Wgsl(WGSL.into())] {
            assert_eq!(self.draw(source, name, &entries), expected, "{name}");
        }
    }

    fn draw(&self, source: ShaderSource, name: &str, entries: &[BindGroupEntry]) -> Vec<[f32; 4]> {
        let module = &self.device.create_shader_module(ShaderModuleDescriptor { label: None, source });
        let format = TextureFormat::Rgba32Float;
        let pipeline = self.device.create_render_pipeline(&RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(FragmentState {
                module,
                entry_point: Some(name),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            depth_stencil: None,
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let target =
            self.device.create_texture(&square(4, format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC));
        let view = &target.create_view(&Default::default());
        let attachment =
            RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder
            .begin_render_pass(&RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() });
        pass.set_pipeline(&pipeline);
        if !entries.is_empty() {
            let layout = &pipeline.get_bind_group_layout(0);
            pass.set_bind_group(
                0,
                &self.device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries }),
                &[],
            );
        }
        pass.draw(0..3, 0..1);
        drop(pass);

        let rows = self.buffer(&[0; 4 * 256], BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() };
        encoder.copy_texture_to_buffer(
            target.as_image_copy(),
            TexelCopyBufferInfo { buffer: &rows, layout },
            target.size(),
        );
        self.queue.submit([encoder.finish()]);
        rows.map_async(MapMode::Read, .., Result::unwrap);
        self.device.poll(PollType::wait_indefinitely()).unwrap();
        rows.get_mapped_range(..)
            .unwrap()
            .chunks(256)
            .flat_map(|row| bytemuck::pod_read_unaligned::<[[f32; 4]; 4]>(&row[..64]))
            .collect()
    }

    fn buffer(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    fn texture(&self, format: TextureFormat, texels: &[u8]) -> TextureView {
        let descriptor = square(2, format, TextureUsages::TEXTURE_BINDING);
        self.device
            .create_texture_with_data(&self.queue, &descriptor, Default::default(), texels)
            .create_view(&Default::default())
    }
}

fn square(side: u32, format: TextureFormat, usage: TextureUsages) -> TextureDescriptor<'static> {
    let size = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
    let dimension = TextureDimension::D2;
    TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
