//! Every pass, in the order in which they run, under the phase that each takes.

use spv_infer_abi::Abi;
use spv_infer_codegen::{emit, structure};
use spv_infer_core::{Solved, Stored};
use spv_infer_front as front;
use spv_infer_ir::InstKind::{self, *};
use spv_infer_ir::{Module, Result};
use spv_infer_lower::host::{struct_buffers, variable_copies};
use spv_infer_lower::*;
use spv_infer_targets::{Api, Config, Context, Imported, Legal, Typed};

pub const IMPORTED: &[Pass<Imported>] = &[
    pass("arguments", front::portable::arguments::apply, &[]),
    pass("system", front::system::lower, &[FLAT_POINTERS]),
    pass("runtime", front::link_runtime, &[FLAT_POINTERS]),
    pass("linkage", front::linkage::share, &[]),
    pass("constructors", front::constructors::run, &[]),
    pass("host-variables", front::host_variables::refuse_unfilled, &[]),
    pass("built-ins", front::recognise, &[]),
    pass("unsupported", panics::unsupported::turn_into_panics, &[]),
    pass("panic-messages", panics::messages::drop_panic_messages, &[]),
    pass("struct-buffers", struct_buffers::lower, &[HOST_PASSES_STRUCT_BUFFERS]),
    pass("strings", opt::strings::join, &[OPTIMISING, FLAT_POINTERS]),
    pass("function-pointers", function_pointers::keep, &[TRUE_ADDRESSES]),
    pass("callbacks", function_pointers::refuse_callbacks, &[OPENCL, NUMBERED_FUNCTIONS]),
    pass("indirect-calls", indirect::lower_calls, &[]).seeking(&[IndirectCall]),
    pass("function-numbers", indirect::number_functions, &[FLAT_POINTERS, NUMBERED_FUNCTIONS]),
    pass("unused-heap", opt::unused_heap::drop_if_unused, &[OPTIMISING, FLAT_POINTERS]),
    pass("full-heap", heap::check_untested_blocks, &[FLAT_POINTERS]),
    pass("formats", formats::lower, &[FLAT_POINTERS]),
    pass("spins", meetings::yield_in_spin_loops, &[FLAT_POINTERS]),
    pass("guards", guards::lower, &[]),
    pass("relaxed-atomics", wgsl::relaxed::lower, &[WEBGPU]),
    pass("variadics", stack::variadics::lower, &[]),
    pass("bounds", bounds::check, &[|_, config| config.checks_bounds]),
    // Once a pointer is in a frame, it could be any pointer that is in memory.
    pass("alignments", legalise::lower_unproved_alignments, &[OPENCL, FLAT_POINTERS]),
    pass("recursion", stack::recursion::lower, &[]),
    pass("allocas", stack::allocas::lower, &[]),
    pass("panic-sites", panics::sites::record, &[HOST_HEARS_PANICS]),
    pass("panics", panics::returns::return_on_panic, &[]),
    pass("variable-copies", variable_copies::add_kernel, &[OPENCL]),
    pass("kernels", front::complete_kernels, &[]),
    pass("meetings", meetings::lower, &[]),
    pass("moved-doubles", legalise::remove_moved_doubles, &[VULKAN, FLAT_POINTERS]),
    pass("long-atomics", legalise::split_long_atomics, &[]),
    pass("interfaces", vulkan::stages::widen_variables, &[VULKAN, DRAWS]),
    pass("vulkan-built-ins", vulkan::lower, &[VULKAN]),
    pass("printed-strings", legalise::choose_constant_strings, &[OPENCL, FLAT_POINTERS]),
    pass("repeats", opt::repeats::outline, &[OPTIMISING, VULKAN, FLAT_POINTERS]),
    pass("legalise", legalise::legalise, &[]),
    // OpenCL's own modules name functions in the built-ins that enqueue them, so theirs are numbered only now.
    pass("unqueued-functions", indirect::number_functions, &[ADDRESS_SPACES, NUMBERED_FUNCTIONS]),
    pass("dead-code", legalise::remove_dead_code, &[]),
    pass("refusals", legalise::refusals::check, &[]),
];

pub const LEGAL: &[Pass<Legal>] = &[
    pass("nests", opt::nests::flatten, &[OPTIMISING, VULKAN]).seeking(&[Phi]),
    pass("idioms", opt::idioms::rewrite, &[OPTIMISING, VULKAN]),
    pass("counters", opt::counters::count_elements, &[OPTIMISING, VULKAN]).seeking(&[Phi]),
    pass("handles", vulkan::handles::make_pointers, &[VULKAN]),
    pass("specialise", instances::specialise, &[|module, config| VULKAN(module, config) || module.has_flat_pointers]),
    pass("spaces", instances::assign_spaces, &[OPENCL, FLAT_POINTERS]),
    pass("strides", opt::strides::recover, &[OPTIMISING, OPENCL]),
];

pub const SOLVED: &[Pass<Solved>] = &[
    pass("transfers", vulkan::transfers::expand, &[VULKAN]).seeking(&[Transfer]),
    pass("merge-accesses", opt::vectors::join, &[OPTIMISING, VULKAN]),
    pass("views", vulkan::views::apply_offsets, &[VULKAN, HOST_PASSES_VIEWS]),
];

/// Only Vulkan has this phase.
pub const STORED: &[Pass<Stored>] = &[
    pass("identities", vulkan::identities::assign, &[]),
    pass("fences", opt::fences::narrow_barriers, &[OPTIMISING]).seeking(&[Atomic, Native]),
    pass("qualifiers", vulkan::qualifiers::qualify_buffers, &[]),
    pass("differences", opt::differences::narrow, &[OPTIMISING]),
    pass("runs", opt::runs::join, &[OPTIMISING, FLAT_POINTERS]),
];

pub const TYPED: &[Pass<Typed>] = &[
    pass("panic-reports", vulkan::panics::report, &[VULKAN]),
    pass("private-atomics", legalise::place_atomics, &[]).seeking(&[Atomic]),
    pass("missing-halves", legalise::remove_missing_halves, &[VULKAN]),
    pass("texels", vulkan::images::type_texels, &[VULKAN]),
    pass("stages", vulkan::stages::complete, &[VULKAN]),
    pass("deep-frames", opt::frames::keep_latest, &[OPTIMISING, VULKAN, NOT_WEBGPU, HOST_ANSWERS_REQUESTS])
        .seeking(&[Phi]),
    pass("float-guarantees", vulkan::maths::enforce, &[VULKAN]).seeking(&[Float]),
    pass("reflection", vulkan::clspv::write, &[VULKAN]),
    pass("unread-code", opt::dead_stores::remove_unread_variables, &[OPTIMISING, VULKAN]),
    pass("trimming", opt::trimming::trim_tables, &[OPTIMISING, VULKAN]),
    pass("narrowing", opt::narrowing::narrow_long_integers, &[OPTIMISING, VULKAN]).seeking(&[Long]),
    pass("subscripts", opt::subscripts::make_constant, &[OPTIMISING, VULKAN]).seeking(&[Alloca]),
    pass("split-arrays", opt::variables::split_arrays, &[OPTIMISING, VULKAN]).seeking(&[Alloca]),
    pass("rotation", opt::rotation::unrotate, &[OPTIMISING, VULKAN]).seeking(&[Phi]),
    pass("missing-integers", legalise::remove_missing_integers, &[]),
    pass("wgsl", wgsl::restrict, &[WEBGPU]),
    pass("merge-instances", opt::instances::merge_instances, &[OPTIMISING]),
    pass("trampolines", opt::trampolines::share_callees, &[OPTIMISING, VULKAN, FLAT_POINTERS]),
    pass("aliased-calls", wgsl::inline_aliased_calls, &[WEBGPU]),
    pass("small-switches", opt::switches::chain_small_switches, &[OPTIMISING, VULKAN]).seeking(&[Switch]),
    pass("instance-names", instances::number, &[]),
    pass("reducible", structure::make_reducible, &[OPENCL, FLAT_POINTERS]),
    pass("readers", emit::suit_readers, &[OPENCL]),
    // The one entry that a cycle gets is a switch too.
    pass("one-entry", structure::make_reducible, &[WEBGPU]),
    pass("switches", structure::remove_switches, &[WEBGPU]),
];

pub struct Pass<Phase> {
    pub name: &'static str,
    pub run: fn(&mut Phase, &mut Context) -> Result<()>,
    /// It runs if all of these hold.
    pub conditions: &'static [Condition],
    /// If it lists any kinds of instruction, it would do nothing to a module that has none of them.
    pub sought: &'static [InstKind],
}

impl<Phase> Pass<Phase> {
    const fn seeking(self, sought: &'static [InstKind]) -> Self {
        Self { sought, ..self }
    }
}

const fn pass<Phase>(
    name: &'static str,
    run: fn(&mut Phase, &mut Context) -> Result<()>,
    conditions: &'static [Condition],
) -> Pass<Phase> {
    Pass { name, run, conditions, sought: &[] }
}

type Condition = fn(&Module, &Config) -> bool;

const OPTIMISING: Condition = |_, config| config.optimises;
pub const OPENCL: Condition = |_, config| config.target.api == Api::OpenCl;
/// A module for WebGPU is one for Vulkan too.
const VULKAN: Condition = |_, config| config.target.api != Api::OpenCl;
const WEBGPU: Condition = |_, config| config.target.api == Api::WebGpu;
const NOT_WEBGPU: Condition = |module, config| !WEBGPU(module, config);
/// The input was made for a processor, or is CUDA's.
const FLAT_POINTERS: Condition = |module, _| module.has_flat_pointers;
const ADDRESS_SPACES: Condition = |module, _| !module.has_flat_pointers;
const TRUE_ADDRESSES: Condition =
    |module, config| OPENCL(module, config) && config.profile.environment.extensions.has(function_pointers::EXTENSION);
const NUMBERED_FUNCTIONS: Condition = |module, config| !TRUE_ADDRESSES(module, config);
const DRAWS: Condition = |module, _| vulkan::stages::draws(module);
const HOST_ANSWERS_REQUESTS: Condition = |_, config| config.profile.host.answers_requests;
const HOST_HEARS_PANICS: Condition = |_, config| config.profile.host.hears_panics();
const HOST_PASSES_STRUCT_BUFFERS: Condition = |_, config| config.profile.host.has(Abi::StructBuffers);
const HOST_PASSES_VIEWS: Condition = |_, config| config.profile.host.has(Abi::BufferViews);
