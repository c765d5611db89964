//! `spv-run`.

mod array;
mod devices;
mod list;
mod number;
mod placed;
mod prepare;
mod results;
mod syntax;

use std::ffi::CStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use clap_complete::Shell;
use placed::Placed;
use results::Wanted;
use spv_infer_import::Blame;
use syntax::{FORMS, Failure, Given, pair};

use super::identity::{OutputPath, check_outputs};
use super::lowering::LoweringOptions;
use super::{Common, files, warn};
use crate::run::{Argument, Device, Error, Kernel, Launch, Module, Outcome, Program, argument_title, check_count};
use crate::{Abi, Host};

const EXAMPLES: &str = "\
Examples:
  spv-run saxpy.ll --global 4 f32=2 f32:1..5 f32:10*4
  spv-run lib.bc --kernel blur --global 640,480 @in.npy f32:zeros=307200 --save 1=out.npy
  spv-run sum.ll --groups 8 --local 64 --time i32:0 i32:0..512 i32=512

Exit status: 0 when done, 1 for a refusal or a kernel that panicked, 2 for a wrong command line.";

const DRIVER_CRASHED: &CStr =
    c"error: the driver crashed, perhaps because the kernel followed a stray pointer that was not checked\n";

/// How many launches `--time` measures. The first launch is not one of them, since it also compiles the kernel.
const TIMED_LAUNCHES: usize = 9;

/// Runs a kernel on a Vulkan or OpenCL device, and prints or saves its buffers
#[derive(Parser)]
#[command(name = "spv-run", after_help = format!("{FORMS}\n\n{EXAMPLES}"), arg_required_else_help = true)]
struct RunCommand {
    /// LLVM text or bitcode, which is compiled for the device, or a SPIR-V module; - is standard input
    #[arg(required_unless_present_any = ["list", "completions"])]
    input: Option<PathBuf>,

    /// The kernel's arguments in order, in the forms below
    #[arg(value_name = "ARGUMENT")]
    arguments: Vec<Given>,

    /// The kernel to run, which may be a plain function of the IR [default: the only one]
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,

    /// The device, by its number in --list or by part of its name [default: the first that suits]
    #[arg(short, long)]
    device: Option<String>,

    /// List the devices, GPUs first
    #[arg(long, exclusive = true)]
    list: bool,

    /// Set a program variable before the launch, as in scale=f32=2 (repeatable)
    #[arg(long, value_name = "VARIABLE=ARGUMENT", value_parser = pair::<String, Given>)]
    set: Vec<(String, Given)>,

    /// Launch the kernel nine more times, and print how long it takes to standard error
    #[arg(long)]
    time: bool,

    /// Leave out the checks of accesses to buffers, as --time does
    #[arg(long, conflicts_with = "check_bounds")]
    unchecked: bool,

    /// Print a completion script for this shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,

    #[command(flatten)]
    sizes: LaunchSizes,

    #[command(flatten)]
    wanted: Wanted,

    /// More IR to link with the input (repeatable)
    #[arg(long, value_name = "FILE", help_heading = "Compiling")]
    link: Vec<PathBuf>,

    #[command(flatten, next_help_heading = "Compiling")]
    common: Common,

    #[command(flatten)]
    lowering: LoweringOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Sizes")]
struct LaunchSizes {
    /// The work items along each axis, as in 1024 or 640,480 [default: one workgroup]
    #[arg(short, long, value_name = "SIZE", value_delimiter = ',')]
    global: Vec<usize>,

    /// The workgroups along each axis, in place of --global; this is CUDA's grid
    #[arg(long, value_name = "SIZE", value_delimiter = ',', conflicts_with = "global")]
    groups: Vec<usize>,

    /// The work items of a workgroup; this is CUDA's block [default: what the kernel requires, or suits the device]
    #[arg(short, long, value_name = "SIZE", value_delimiter = ',')]
    local: Vec<usize>,

    /// The global id of the first work item
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    offset: Vec<usize>,
}

impl LaunchSizes {
    fn launch(&self, module: &Module, kernel: &str) -> Result<Launch, Error> {
        let entry = module.entry_point(kernel)?;
        let mut group = self.local.clone();
        if let (true, Some(required)) = (group.is_empty(), entry.workgroup_size) {
            let axes = required.iter().rposition(|&size| size > 1).map_or(1, |last| last + 1);
            group = required[..axes].iter().map(|&size| size as usize).collect();
        }
        if group.is_empty() && !self.groups.is_empty() {
            return Err(Error::invalid("--groups needs the size of a workgroup").help("give it with --local"));
        }
        let axes = [&self.global, &self.groups, &group, &self.offset].map(Vec::len).into_iter().fold(1, usize::max);
        let along = |sizes: &[usize], fill| -> Vec<usize> {
            (0..axes).map(|axis| sizes.get(axis).copied().unwrap_or(fill)).collect()
        };
        let mut global = along(&self.global, 1);
        if self.global.is_empty() {
            let pairs = along(&self.groups, 1).into_iter().zip(along(&group, 1));
            global = pairs.map(|(groups, size)| groups.saturating_mul(size)).collect();
        }
        let launch = Launch::new(global).offset(along(&self.offset, 0));
        Ok(if group.is_empty() { launch } else { launch.local(along(&group, 1)) })
    }
}

pub fn main() -> ExitCode {
    super::start(|arguments: RunCommand| -> Result<(), Failure> {
        match arguments.completions {
            Some(shell) => Ok(super::print_completions::<RunCommand>(shell)?),
            None if arguments.list => Ok(files::print(&devices::list()?)?),
            None => run(arguments),
        }
    })
}

fn run(arguments: RunCommand) -> Result<(), Failure> {
    let RunCommand { input, link, kernel, arguments: given, set, wanted, common, lowering, .. } = arguments;
    let inputs: Vec<PathBuf> = input.into_iter().chain(link).collect();
    let data = given.iter().chain(set.iter().map(|(_, given)| given)).flat_map(Given::files).map(Path::to_owned);
    let saved: Vec<OutputPath> = wanted.save.iter().map(|(_, path)| OutputPath { path, flag: "--save" }).collect();
    check_outputs(&inputs.iter().cloned().chain(data).collect::<Vec<_>>(), &saved)?;

    let mut options = lowering.added_to(common.options());
    options.entries.extend(kernel);
    options.entries.dedup();
    if let [first, second, ..] = &options.entries[..] {
        return Err(
            Error::invalid(format!("one kernel is launched, and both `{first}` and `{second}` are named")).into()
        );
    }
    let kernel = options.entries.first().cloned();
    let sources = files::read_all(&inputs)?;
    if prepare::is_spirv(&sources) && options.changes_module() {
        let error = Error::invalid("the input is SPIR-V already, so the flags for compiling would do nothing");
        return Err(error.help("give them to spv-compile, or run the IR").into());
    }
    options.peer.drops_exports = true;
    let has_standard_host = options.host().is_ok_and(|host| host == Host::Standard);
    options.check_bounds |= has_standard_host && !arguments.unchecked && !arguments.time;
    options.abi.extend(given.iter().any(Given::needs_view).then_some(Abi::BufferViews));
    options.abi.extend((!set.is_empty() || !wanted.get.is_empty()).then_some(Abi::Variables));
    // IR that was compiled for one kernel has only that one, whose name may be the mangled form of the user's.
    let name_in = |module: &Module| match &kernel {
        Some(name) if prepare::is_spirv(&sources) => Ok(name.clone()),
        _ => prepare::only_kernel(module),
    };
    let launch_of = |module: &Module| arguments.sizes.launch(module, &name_in(module)?);
    let (module, device) = prepare::open(&sources, options, arguments.device.as_deref(), &given, launch_of)?;
    let name = name_in(&module)?;
    let program = device.load(&module)?;
    let kernel = program.kernel(&name)?;
    let launch = arguments.sizes.launch(&module, &name)?;
    let job = Job { device, program, kernel, name, launch, given, variables: set };

    let placed = job.place()?;
    let memories = wanted.memories(job.kernel.parameters(), &placed.arguments)?;
    let outcome = match job.launch(&placed) {
        Ok(outcome) => outcome,
        Err(error) => {
            files::print(error.panic().map_or("", |panic| &panic.printed))?;
            return Err(error.into());
        }
    };
    files::print(&outcome.printed)?;
    if outcome.was_heap_full {
        warn("the heap was full, so the kernel was given null for a block; --heap-size makes it larger");
    }
    wanted.deliver(&memories, &job.program)?;
    if outcome.is_printed_cut_short {
        let error = Error::unsupported("the kernel printed more than its buffer holds, and the rest is lost");
        return Err(error.help("print less in each launch").into());
    }
    if arguments.time {
        job.time()?;
    }
    Ok(())
}

/// All that is needed to launch the kernel afresh.
struct Job {
    device: Device,
    program: Program,
    kernel: Kernel,
    name: String,
    launch: Launch,
    given: Vec<Given>,
    variables: Vec<(String, Given)>,
}

/// What one launch has on the device.
struct Placement {
    arguments: Vec<Placed>,
    /// A variable may point to a buffer, which must live until the launch is over.
    _variables: Vec<Placed>,
}

impl Job {
    fn place(&self) -> Result<Placement, Error> {
        let parameters = self.kernel.parameters();
        check_count(&self.name, parameters, self.given.len())?;
        let mut arguments = Vec::new();
        for (index, (given, parameter)) in self.given.iter().zip(parameters).enumerate() {
            let blame = |error: Error| error.about(argument_title(&self.name, index, parameter));
            let placed = Placed::new(&self.device, given, &arguments).map_err(blame)?;
            placed.check_type(parameter).map_err(blame)?;
            arguments.push(placed);
        }
        let mut variables = Vec::new();
        for (name, given) in &self.variables {
            let placed = Placed::new(&self.device, given, &arguments)?;
            placed.check_variable(self.program.find_variable(name)?)?;
            self.program.set_variable(name, &placed.argument(None))?;
            variables.push(placed);
        }
        Ok(Placement { arguments, _variables: variables })
    }

    #[allow(unsafe_code)]
    fn launch(&self, placed: &Placement) -> Result<Outcome, Error> {
        let pairs = placed.arguments.iter().zip(self.kernel.parameters());
        let arguments: Vec<Argument> =
            pairs.map(|(placed, parameter)| placed.argument(Some(&parameter.kind))).collect();
        // What a kernel has overwritten may crash the driver at any later time.
        std::mem::forget(Blame::crashes_on(DRIVER_CRASHED));
        // SAFETY: the user asked for this kernel to run with these sizes, and this process holds nothing else.
        unsafe { self.kernel.launch(&self.launch, &arguments) }
    }

    /// Each launch gets new arguments, since what a kernel does may depend on what it last wrote.
    fn time(&self) -> Result<(), Error> {
        let mut times = Vec::new();
        for _ in 0..TIMED_LAUNCHES {
            times.push(self.launch(&self.place()?)?.time.as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        let median = times[TIMED_LAUNCHES / 2];
        let least = times[0];
        let device = self.device.adapter().name();
        // The results are out, so a closed standard error is no failure.
        let _ = writeln!(std::io::stderr(), "{median:.3} ms median, {least:.3} ms least, on {device}");
        Ok(())
    }
}
