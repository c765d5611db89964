//! Launches through wgpu's ordinary `create_shader_module`, with only the features that the reflection lists.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use spv_infer::Reflection;
use spv_infer::reflection::{ArgumentKind, EntryPoint, RuntimeItem};
use wgpu::util::DeviceExt;
use wgpu::{Buffer, BufferUsages};

use super::{Argument, Launch, Outcome};

/// A set and a binding.
type Slot = (u32, u32);
/// The contents of the buffers of plain values.
type Blocks = BTreeMap<Slot, Vec<u8>>;

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

pub fn execute(words: &[u32], reflection: &Reflection, launches: &[Launch]) -> Result<Vec<Outcome>> {
    let gpu = Gpu::open(reflection)?;
    let source = wgpu::ShaderSource::SpirV(words.into());
    let errors = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
    let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    if pollster::block_on(errors.pop()).is_some() {
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        bail!("naga refuses the module: {}", messages.into_iter().map(|it| it.message).collect::<String>());
    }
    let mut lasting = BTreeMap::new();
    let mut dimensions_id = None;
    for item in reflection.runtime.iter().flatten() {
        let (slot, contents, size) = match *item {
            RuntimeItem::ProgramVariables { set, binding, ref contents, .. } => ((set, binding), &**contents, 0),
            RuntimeItem::VariableBuffer { set, binding, ref contents, size, .. } => ((set, binding), &**contents, size),
            RuntimeItem::PrintfBuffer { set, binding, size, .. } => ((set, binding), "", size.into()),
            RuntimeItem::WorkDim { spec_ids: [id], .. } => {
                dimensions_id = Some(id.to_string());
                continue;
            }
            _ => continue,
        };
        let mut bytes = hex::decode(contents)?;
        bytes.resize(bytes.len().max(size as usize), 0);
        lasting.insert(slot, gpu.buffer(&bytes));
    }
    let mut outcomes = Vec::new();
    for launch in launches {
        let entry = reflection.entry_points.iter().find(|it| it.name == launch.entry).context("no such kernel")?;
        let dimensions = dimensions_id.as_deref().map(|id| (id, launch.global.len() as f64));
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &module,
            entry_point: Some(&entry.name),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: dimensions.as_slice(),
                ..Default::default()
            },
            cache: None,
        });
        outcomes.push(gpu.launch(&pipeline, entry, launch, lasting.clone())?);
    }
    Ok(outcomes)
}

/// Gives the slot of each buffer argument, by its index, and the plain values.
fn place_arguments(entry: &EntryPoint, launch: &Launch) -> Result<(BTreeMap<usize, Slot>, Blocks)> {
    let mut buffers = BTreeMap::new();
    let mut blocks = Blocks::new();
    let Some(items) = &entry.arguments else {
        let slot = |index: usize| launch.slots.get(index).map_or((0, index as u32), |it| (it.set, it.binding));
        return Ok(((0..launch.arguments.len()).map(|index| (index, slot(index))).collect(), blocks));
    };
    for item in items {
        match (&item.kind, &launch.arguments[item.index as usize]) {
            (&ArgumentKind::StorageBuffer { set, binding, .. }, Argument::Buffer(_)) => {
                buffers.insert(item.index as usize, (set, binding));
            }
            (&ArgumentKind::ValueInUniformBuffer { set, binding, offset, size, .. }, Argument::Value(bytes)) => {
                let block = blocks.entry((set, binding)).or_default();
                let bytes = &bytes[..bytes.len().min(size as usize)];
                block.resize(block.len().max((offset + size) as usize), 0);
                block[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            (&ArgumentKind::FixedLocal { size, .. }, &Argument::Local(bytes)) if bytes <= size as usize => {}
            (kind, argument) => bail!("this runner cannot pass {argument:?} as {kind:?}"),
        }
    }
    Ok((buffers, blocks))
}

fn workgroups(entry: &EntryPoint, launch: &Launch) -> Result<[u32; 3]> {
    let along = |sizes: &[usize]| [0, 1, 2].map(|axis| sizes.get(axis).map_or(1, |&size| size as u32));
    let global = along(&launch.global);
    let size = entry.workgroup_size.context("the module fixes no size")?;
    if entry.arguments.is_none() {
        return Ok(global);
    }
    ensure!(launch.local.is_empty() || along(&launch.local) == size, "the module is for workgroups of {size:?}");
    ensure!((0..3).all(|axis| global[axis] % size[axis] == 0), "workgroups of {size:?} do not fill the launch");
    ensure!(launch.offset.iter().all(|&offset| offset == 0), "WebGPU has no global offset");
    Ok([0, 1, 2].map(|axis| global[axis] / size[axis]))
}

impl Gpu {
    fn open(reflection: &Reflection) -> Result<Self> {
        let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
        let mut required_features = wgpu::Features::empty();
        for name in &reflection.features {
            required_features |= match name.as_str() {
                "shaderFloat64" => wgpu::Features::SHADER_F64,
                "shaderInt64" => wgpu::Features::SHADER_INT64,
                other => bail!("the module needs {other}"),
            };
        }
        let wanted =
            wgpu::DeviceDescriptor { required_features, required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted))?;
        Ok(Self { device, queue })
    }

    /// A binding must hold at least one element of its array, so short buffers are padded.
    fn buffer(&self, bytes: &[u8]) -> Buffer {
        let mut contents = bytes.to_vec();
        contents.resize(bytes.len().max(1).next_multiple_of(256), 0);
        let usage = BufferUsages::STORAGE | BufferUsages::UNIFORM | BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents: &contents, usage })
    }

    fn launch(
        &self,
        pipeline: &wgpu::ComputePipeline,
        entry: &EntryPoint,
        launch: &Launch,
        mut bound: BTreeMap<Slot, Buffer>,
    ) -> Result<Outcome> {
        let (slots, blocks) = place_arguments(entry, launch)?;
        bound.extend(slots.iter().map(|(&index, &slot)| (slot, self.buffer(launch.arguments[index].bytes()))));
        bound.extend(blocks.iter().map(|(&slot, bytes)| (slot, self.buffer(bytes))));

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        for used in entry.bindings.chunk_by(|left, right| left.set == right.set) {
            let mut entries = Vec::new();
            for it in used {
                let buffer = bound.get(&(it.set, it.binding)).context("a binding has no argument")?;
                entries.push(wgpu::BindGroupEntry { binding: it.binding, resource: buffer.as_entire_binding() });
            }
            let layout = &pipeline.get_bind_group_layout(used[0].set);
            let group =
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
            pass.set_bind_group(used[0].set, &group, &[]);
        }
        let [x, y, z] = workgroups(entry, launch)?;
        pass.dispatch_workgroups(x, y, z);
        drop(pass);
        self.queue.submit([encoder.finish()]);

        let mut arguments = launch.arguments.clone();
        for (index, slot) in slots {
            let bytes = self.read(&bound[&slot])?;
            arguments[index] = Argument::Buffer(bytes[..arguments[index].bytes().len()].to_vec());
        }
        Ok(Outcome { arguments, variables: Vec::new(), printed: String::new(), panic: None, run_time: Duration::ZERO })
    }

    fn read(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(&self.device, &self.queue, &buffer.slice(..), move |read| {
            _ = sender.send(read.map(|bytes| bytes.to_vec()));
        });
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(receiver.recv()??)
    }
}
