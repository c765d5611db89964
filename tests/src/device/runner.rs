//! The whole of `device-runner`: it reads jobs from standard input, one a line, and writes each launch's outcome.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use spv_infer::reflection::{Api, EntryPoint};
use spv_infer::run::{self, Device, Module, Program};

use super::{Argument, Job, Launch, OUTCOME_MARK, Outcome, Slot};

pub fn serve() -> Result<()> {
    // PoCL keeps its library of built-in functions loaded only while a context lives.
    let mut first_device = None;
    for line in io::stdin().lines() {
        let job: Job = serde_json::from_str(&line?)?;
        let module = Module::from_bytes(bytemuck::cast_slice(&job.words))?;
        if job.device == super::Device::WebGpu {
            for outcome in super::webgpu::execute(&job.words, module.reflection(), &job.launches)? {
                writeln!(io::stdout(), "{OUTCOME_MARK}{}", serde_json::to_string(&outcome)?)?;
            }
            continue;
        }
        let device = Device::open(&[&module])?;
        let program = device.load(&module)?;
        // A kernel may keep the address of an earlier launch's buffer.
        let mut kept = Vec::new();
        for (index, launch) in job.launches.iter().enumerate() {
            kept.push(upload(&device, launch)?);
            let outcome = execute(&kept[index], &module, &program, launch);
            let outcome = outcome.with_context(|| format!("launch {} of `{}`", index + 1, launch.entry))?;
            writeln!(io::stdout(), "{OUTCOME_MARK}{}", serde_json::to_string(&outcome)?)?;
        }
        first_device.get_or_insert(device);
    }
    Ok(())
}

/// What an argument has on the device.
enum Held {
    Buffer(run::Buffer),
    Image(run::Image),
    Nothing,
}

fn execute(held: &[Held], module: &Module, program: &Program, launch: &Launch) -> Result<Outcome> {
    let kernel = program.kernel(&launch.entry)?;
    for (name, bytes) in &launch.set_variables {
        program.set_variable(name, &run::Argument::Value(bytes.clone()))?;
    }
    let mut arguments = (0..held.len()).map(|index| argument(launch, held, index)).collect::<Result<Vec<_>>>()?;
    let mut global = launch.global.clone();
    let entry = module.reflection().entry_points.iter().find(|entry| entry.name == launch.entry);
    if let Some(shader) = entry.filter(|entry| module.reflection().api == Api::Vulkan && entry.arguments.is_none()) {
        arguments = in_order_of_bindings(shader, launch, &arguments)?;
        let local = shader.workgroup_size.context("the shader has no size of workgroup")?;
        global = (0..3).map(|axis| global.get(axis).unwrap_or(&1) * local[axis] as usize).collect();
    }
    let sizes = sizes(launch, global)?;

    let mut outcome = Outcome {
        arguments: launch.arguments.clone(),
        variables: Vec::new(),
        printed: String::new(),
        panic: None,
        run_time: Duration::MAX,
    };
    for _ in 0..=launch.repeats {
        #[allow(unsafe_code)]
        // SAFETY: a kernel that strays harms only this process, which exists to take that harm.
        let launched = match unsafe { kernel.launch(&sizes, &arguments) } {
            Err(error) if launch.may_panic && error.kind() == run::ErrorKind::Panicked => {
                outcome.panic = Some(error.to_string());
                break;
            }
            other => other?,
        };
        ensure!(!launched.is_printed_cut_short, "the printf buffer overflowed");
        outcome.printed += &launched.printed;
        outcome.run_time = outcome.run_time.min(launched.time);
    }
    for name in &launch.read_variables {
        outcome.variables.push(program.variable(name)?);
    }
    for pair in held.iter().zip(&mut outcome.arguments) {
        match pair {
            (Held::Buffer(buffer), Argument::Buffer(bytes)) => *bytes = buffer.read()?,
            (Held::Image(image), Argument::Image(_, texels)) => *texels = image.read()?,
            _ => {}
        }
    }
    Ok(outcome)
}

fn sizes(launch: &Launch, global: Vec<usize>) -> Result<run::Launch> {
    let dimensions = global.len();
    let mut sizes = run::Launch::new(global);
    if !launch.local.is_empty() {
        sizes = sizes.local([&launch.local[..], &vec![1; dimensions - launch.global.len()]].concat());
    }
    if !launch.offset.is_empty() {
        sizes = sizes.offset(&launch.offset[..]);
    }
    for (id, value) in &launch.spec_constants {
        sizes = match value.len() {
            4 => sizes.specialise(*id, bytemuck::pod_read_unaligned::<u32>(value)),
            8 => sizes.specialise(*id, bytemuck::pod_read_unaligned::<u64>(value)),
            other => bail!("a specialisation constant has 4 or 8 bytes, not {other}"),
        };
    }
    Ok(sizes)
}

fn upload(device: &Device, launch: &Launch) -> Result<Vec<Held>> {
    let mut held = Vec::new();
    for argument in &launch.arguments {
        held.push(match argument {
            Argument::Buffer(bytes) => Held::Buffer(device.buffer(bytes)?),
            Argument::Image(format, texels) => Held::Image(device.image(format, texels)?),
            _ => Held::Nothing,
        });
    }
    for pointer in &launch.addresses {
        if let Held::Buffer(holder) = &held[pointer.holder] {
            let address = buffer_of(&held, pointer.target)?.address()? + pointer.target_offset as u64;
            holder.write(pointer.offset, &[address])?;
        }
    }
    Ok(held)
}

fn buffer_of(held: &[Held], argument: usize) -> Result<&run::Buffer> {
    match held.get(argument) {
        Some(Held::Buffer(buffer)) => Ok(buffer),
        _ => bail!("argument {argument} is not a buffer"),
    }
}

fn argument<'a>(launch: &Launch, held: &'a [Held], index: usize) -> Result<run::Argument<'a>> {
    let pointers: Vec<_> = launch.addresses.iter().filter(|pointer| pointer.holder == index).collect();
    Ok(match (&launch.arguments[index], &held[index]) {
        (_, Held::Buffer(buffer)) => run::Argument::buffer(buffer),
        (_, Held::Image(image)) => run::Argument::Image(image),
        (Argument::Within { argument, offset }, _) => run::Argument::Buffer(buffer_of(held, *argument)?, *offset),
        (Argument::Value(bytes), _) if pointers.is_empty() => run::Argument::Value(bytes.clone()),
        (Argument::Value(bytes), _) => {
            let mut members = vec![(0, run::Argument::Value(bytes.clone()))];
            for pointer in pointers {
                let target = run::Argument::Buffer(buffer_of(held, pointer.target)?, pointer.target_offset);
                members.push((pointer.offset, target));
            }
            run::Argument::Struct(members)
        }
        (Argument::Local(bytes), _) => run::Argument::Local(*bytes),
        (Argument::Sampler(sampler), _) => run::Argument::Sampler(*sampler),
        (Argument::Null, _) => run::Argument::Null,
        (Argument::Buffer(_) | Argument::Image(..), Held::Nothing) => unreachable!("these are uploaded"),
    })
}

/// A case names the slot of each of a shader's resources, and may give some that the shader never uses.
fn in_order_of_bindings<'a>(
    shader: &EntryPoint,
    launch: &Launch,
    given: &[run::Argument<'a>],
) -> Result<Vec<run::Argument<'a>>> {
    let slot =
        |index: usize| launch.slots.get(index).copied().unwrap_or(Slot { binding: index as u32, ..Slot::default() });
    let mut arguments = Vec::new();
    for used in &shader.bindings {
        let set = used.set;
        let binding = used.binding;
        let at = |element| (0..given.len()).find(|&index| slot(index) == Slot { set, binding, element });
        let mut elements: Vec<_> = (0..).map_while(at).map(|index| given[index].clone()).collect();
        ensure!(!elements.is_empty(), "no argument is given for set {set}, binding {binding}");
        arguments.push(if used.count == Some(1) { elements.remove(0) } else { run::Argument::Array(elements) });
    }
    if shader.push_constant_bytes != 0 {
        arguments.push(run::Argument::Value(launch.push_constants.clone()));
    }
    Ok(arguments)
}
