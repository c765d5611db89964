//! Draws the torus with wgpu, which is given ordinary shaders.

use std::error::Error;

use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::*;

use crate::torus;

pub const SIZE: u32 = 320;
const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Canvas {
    device: Device,
    queue: Queue,
}

impl Canvas {
    pub fn new() -> Result<Self, Box<dyn Error>> {
        let adapter = pollster::block_on(Instance::default().request_adapter(&Default::default()))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        Ok(Self { device, queue })
    }

    /// Takes a vertex and a fragment shader, each with its entry point's name, and gives the pixels.
    pub fn draw(&self, shaders: [(ShaderSource, &str); 2]) -> Result<Vec<u8>, Box<dyn Error>> {
        let pipeline = self.pipeline(shaders);
        let points = torus::points();
        let colour = self.device.create_texture(&square(
            SIZE,
            COLOUR,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        ));
        let depth = self.device.create_texture(&square(SIZE, DEPTH, TextureUsages::RENDER_ATTACHMENT));

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view: &colour.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Operations {
                    load: LoadOp::Clear(Color { r: 0.01, g: 0.015, b: 0.03, a: 1.0 }),
                    store: StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &depth.create_view(&Default::default()),
                depth_ops: Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &self.resources(&pipeline), &[]);
        pass.set_vertex_buffer(0, self.buffer(bytemuck::cast_slice(&points), BufferUsages::VERTEX).slice(..));
        pass.draw(0..points.len() as u32, 0..1);
        drop(pass);

        let pixels = self.buffer(&vec![0; (4 * SIZE * SIZE) as usize], BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE), ..Default::default() };
        encoder.copy_texture_to_buffer(
            colour.as_image_copy(),
            TexelCopyBufferInfo { buffer: &pixels, layout },
            colour.size(),
        );
        self.queue.submit([encoder.finish()]);
        pixels.map_async(MapMode::Read, .., |mapped| mapped.expect("the pixels can be read"));
        self.device.poll(PollType::wait_indefinitely())?;
        Ok(pixels.get_mapped_range(..)?.to_vec())
    }

    fn pipeline(&self, shaders: [(ShaderSource, &str); 2]) -> RenderPipeline {
        let load =
            |(source, name)| (self.device.create_shader_module(ShaderModuleDescriptor { label: None, source }), name);
        let [(vertex, place), (fragment, shade)] = shaders.map(load);
        let points = VertexBufferLayout {
            array_stride: size_of::<scene_shaders::Point>() as u64,
            step_mode: VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2],
        };
        self.device.create_render_pipeline(&RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: VertexState {
                module: &vertex,
                entry_point: Some(place),
                compilation_options: Default::default(),
                buffers: &[Some(points)],
            },
            fragment: Some(FragmentState {
                module: &fragment,
                entry_point: Some(shade),
                compilation_options: Default::default(),
                targets: &[Some(COLOUR.into())],
            }),
            depth_stencil: Some(DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(CompareFunction::Less),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    fn resources(&self, pipeline: &RenderPipeline) -> BindGroup {
        let scene = self.buffer(bytemuck::bytes_of(&torus::scene()), BufferUsages::UNIFORM);
        let paint = square(torus::PAINT_SIZE, COLOUR, TextureUsages::TEXTURE_BINDING);
        let paint =
            self.device.create_texture_with_data(&self.queue, &paint, TextureDataOrder::default(), &torus::paint());
        let sampler = self.device.create_sampler(&SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            ..Default::default()
        });
        self.device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[
                BindGroupEntry { binding: 0, resource: scene.as_entire_binding() },
                BindGroupEntry {
                    binding: 1,
                    resource: BindingResource::TextureView(&paint.create_view(&Default::default())),
                },
                BindGroupEntry { binding: 2, resource: BindingResource::Sampler(&sampler) },
            ],
        })
    }

    fn buffer(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        self.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }
}

fn square(size: u32, format: TextureFormat, usage: TextureUsages) -> TextureDescriptor<'static> {
    let size = Extent3d { width: size, height: size, depth_or_array_layers: 1 };
    TextureDescriptor {
        label: None,
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
