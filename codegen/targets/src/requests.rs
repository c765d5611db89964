//! What a module asks of its host. The passes fill this in as they go, and it becomes the reflection.

use rustc_hash::FxHashMap;
use spv_infer_abi::*;
use spv_infer_ir::{Const, FuncId, Global, GlobalId, Module, Space, Type, TypeId, Types, Value, demangled};

use crate::{Host, native};

#[derive(Default)]
pub struct Requests {
    pub host: Host,
    /// A kernel goes by its name here, since a later pass may give its place to a wrapper.
    pub struct_buffers: Vec<(Box<str>, StructBuffer)>,
    /// For each kernel, the sizes that it takes.
    pub buffer_sizes: FxHashMap<Box<str>, Vec<BufferSize>>,
    /// The members of a struct or a buffer's element, by the kernel and the argument, or by the set and the binding.
    pub argument_members: FxHashMap<(Box<str>, u32), Vec<Member>>,
    pub binding_members: FxHashMap<[u32; 2], Vec<Member>>,
    pub variables: Vec<Variable>,
    /// Each with its number, which counts from 1.
    pub panic_sites: FxHashMap<PanicSite, u32>,
    /// This and all that follows are only for Vulkan.
    pub kernels: Vec<BoundKernel>,
    pub runtime: Vec<RuntimeItem>,
    pub next_set: u32,
    pub next_spec_id: u32,
    /// For the variable of an argument, the positions of its kernel in `kernels` and of its item in that kernel.
    pub items: FxHashMap<GlobalId, [usize; 2]>,
    /// The specialisation constants that hold the workgroup size, as a vector.
    pub workgroup_size: Option<Value>,
    /// The literal samplers and their flags. A sampler's position is its binding.
    pub literal_samplers: Vec<(u32, GlobalId)>,
    /// For a sampler argument whose flags the host passes, the variable that holds them.
    pub passed_flags: FxHashMap<GlobalId, GlobalId>,
    /// For any other that needs them, the specialisation constant.
    pub specialised_flags: FxHashMap<GlobalId, Value>,
    /// For an image argument, the variable that holds each `ChannelQuery` number.
    pub channels: FxHashMap<GlobalId, [GlobalId; 2]>,
    /// The variables that hold what the host says of a split launch, in the order of their push constants.
    pub launch_values: Vec<(LaunchValue, GlobalId)>,
    /// The set of the buffers that the host fills once.
    pub variable_set: Option<u32>,
    /// Those buffers in the order of their bindings, each with its size.
    pub variable_buffers: Vec<(GlobalId, u64)>,
}

/// What a kernel can ask of an image's channels. Vulkan has no such query, so the host passes the answers.
#[derive(Clone, Copy)]
pub enum ChannelQuery {
    Order,
    DataType,
}

/// A kernel whose parameters have become resources.
pub struct BoundKernel {
    pub function: FuncId,
    pub arguments: Vec<Argument>,
    pub may_print: bool,
}

impl Requests {
    pub fn new(host: Host) -> Self {
        Self { host, ..Self::default() }
    }

    pub fn new_set(&mut self) -> u32 {
        self.next_set += 1;
        self.next_set - 1
    }

    /// A new 32-bit specialisation constant, and its id.
    pub fn new_constant(&mut self, module: &mut Module, default: u64) -> (Value, u32) {
        let id = self.next_spec_id;
        self.next_spec_id = id.wrapping_add(1);
        (module.constant(TypeId::I32, Const::Specialised { id, default }), id)
    }

    /// What the reflection says of the argument that has this variable.
    pub fn item_of(&mut self, variable: GlobalId) -> &mut ArgumentKind {
        let [kernel, item] = self.items[&variable];
        &mut self.kernels[kernel].arguments[item].kind
    }

    /// Gives the buffer the next binding of the variables' set. Returns that set and binding.
    pub fn bind_variables(&mut self, module: &mut Module, buffer: GlobalId) -> [u32; 2] {
        let set = self.variable_set.unwrap_or_else(|| self.new_set());
        let binding = self.variable_buffers.len() as u32;
        self.variable_set = Some(set);
        self.variable_buffers.push((buffer, module.types.size(module.globals[buffer].ty)));
        module.globals[buffer].decorations.splice(..0, native::binding(set, binding));
        [set, binding]
    }

    /// Whether the host makes the variables' buffers from their sizes, and not from clspv's description of every byte.
    pub fn binds_variables(&self) -> bool {
        // A shader's sets are its own to number.
        self.host.has(Abi::Variables) && !self.kernels.is_empty()
    }

    pub fn add_variable(&mut self, module: &Module, variable: &Global, place: VariablePlace) {
        let mut listed = Variable::new(variable.name.to_string(), module.types.size(variable.ty), place);
        listed.demangled = demangled(&variable.name);
        listed.element = only_number(&module.types, variable.ty);
        self.variables.push(listed);
    }

    pub fn describe_binding(&mut self, variable: &Global, members: Vec<Member>) {
        let number = |kind| native::find_decoration(&variable.decorations, kind)?.operands.first()?.as_int();
        if let Some((set, binding)) = number(spirv::Decoration::DescriptorSet).zip(number(spirv::Decoration::Binding)) {
            self.binding_members.insert([set as u32, binding as u32], members);
        }
    }

    pub fn identities(&mut self) -> impl Iterator<Item = &mut Identity> {
        let arguments = self.kernels.iter_mut().flat_map(|kernel| &mut kernel.arguments);
        arguments.filter_map(|argument| match &mut argument.kind {
            ArgumentKind::StorageBuffer { identity, .. } => identity.as_mut(),
            _ => None,
        })
    }

    pub fn number_of(&mut self, site: PanicSite) -> u32 {
        let next = self.panic_sites.len() as u32 + 1;
        *self.panic_sites.entry(site).or_insert(next)
    }
}

/// Whether a global is one that keeps its value from one launch to the next.
pub fn is_program_variable(global: &Global) -> bool {
    global.space == Space::GLOBAL && !global.is_constant && global.initializer.is_some()
}

/// The one type of number in a type. A struct of integers has none, since an optimiser copies any members as those.
pub fn only_number(types: &Types, ty: TypeId) -> Option<Number> {
    match &types[ty] {
        &Type::Int(bits) => Some(Number::new(false, bits)),
        &Type::Float(bits) => Some(Number::new(true, bits)),
        &Type::Vector(element, _) | &Type::Array(element, _) => only_number(types, element),
        Type::Struct(fields) => {
            let mut numbers = fields.members.iter().map(|member| only_number(types, member.ty));
            let first = numbers.next()?.filter(|number| number.is_float)?;
            numbers.all(|number| number == Some(first)).then_some(first)
        }
        _ => None,
    }
}

/// The kernel by which a host of OpenCL sets and reads variables.
pub const COPY_KERNEL: &str = "__spv_copy_variable";
