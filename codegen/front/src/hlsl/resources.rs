//! Bindings, and the handles that stand for them. A buffer's handle becomes a pointer to its contents.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use spirv::Decoration as Kind;
use spv_infer_ir::*;
use spv_infer_targets::native::binding;
use spv_infer_targets::{Requests, native};

use super::{cbuffers, matrices, packing, texels};
use crate::opencl::images::Image;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Resource {
    space: Space,
    contents: TypeId,
    read_only: bool,
    /// For a constant buffer whose offsets in the IR are not HLSL's, its type in the IR.
    unpacked: Option<TypeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Intrinsic {
    Handle { implicit: bool },
    Counter { implicit: bool },
    Element,
    Contents,
    UpdateCounter,
    Length,
    LoadTexel,
    StoreTexel,
}

/// A set, and in it a binding or else the place in line for a free one.
type BindingRequest = (u32, std::result::Result<u32, u32>);

struct Resources {
    /// Each with the resource that it makes or takes.
    intrinsics: FxHashMap<FuncId, (Intrinsic, Resource)>,
    variables: FxHashMap<(BindingRequest, Resource), GlobalId>,
    has_non_uniform_indices: bool,
}

pub(crate) fn lower(module: &mut Module, requests: &mut Requests) -> Result<()> {
    let is_layout = |ty: &Type| matches!(ty, Type::Opaque(it) if matches!(&*it.name, "spirv.Padding" | "spirv.Layout"));
    let is_resource = |function: &Function| function.name.starts_with("llvm.spv.resource.");
    if !module.functions.values().any(is_resource) && !module.types.iter().any(|(_, ty)| is_layout(ty)) {
        return Ok(());
    }
    let packed = packing::packed_contents(&mut module.types);
    let blocks = cbuffers::find(module, &packed);
    cbuffers::refuse_miscompiled(module, &blocks)?;
    matrices::load_columns(module)?;
    let map = TypeMap::new(&mut module.types, plain_type);
    let declared =
        module.live_functions().filter_map(|(id, function)| Some((id, intrinsic(module, function, &map, &packed)?)));
    let mut resources = Resources {
        intrinsics: declared.collect(),
        variables: FxHashMap::default(),
        has_non_uniform_indices: module.functions.values().any(|it| stem(&it.name) == Some("resource.nonuniformindex")),
    };
    module.retype(&map);
    for function in module.definitions() {
        resources.lower_in(&mut Builder::new(module, function))?;
    }
    resources.bind(module);
    resources.describe(module, requests);
    cbuffers::place(module, blocks, &map, requests)
}

fn plain_type(types: &mut Types, map: &TypeMap, ty: TypeId) -> Option<TypeId> {
    let opaque = types.as_opaque(ty)?.clone();
    match (&*opaque.name, &opaque.types[..], &opaque.numbers[..]) {
        ("spirv.VulkanBuffer", [_], &[class, _]) => Some(types.ptr(buffer_space(class))),
        // Offsets are explicit, so padding needs no room of its own.
        ("spirv.Padding", ..) => Some(types.tuple(&[])),
        ("spirv.Layout", &[inner], [size, offsets @ ..]) => {
            let mut fields = types.as_struct(map.get(inner))?.clone();
            for (member, &offset) in fields.members.iter_mut().zip(offsets) {
                member.offset = offset.into();
            }
            fields.members.sort_by_key(|member| member.offset);
            fields.layout.size = (*size).into();
            Some(types.structure(fields))
        }
        // Vulkan has no 16-bit texels in shaders; the image's format narrows them.
        (name @ ("spirv.Image" | "spirv.SignedImage"), &[texel @ (TypeId::I16 | TypeId::F16)], numbers) => {
            Some(types.opaque(name, &[if texel == TypeId::F16 { TypeId::F32 } else { TypeId::I32 }], numbers))
        }
        _ => None,
    }
}

fn buffer_space(class: u32) -> Space {
    if class == spirv::StorageClass::Uniform as u32 { Space::UNIFORM } else { Space::STORAGE }
}

fn intrinsic(
    module: &Module,
    function: &Function,
    map: &TypeMap,
    packed: &FxHashMap<TypeId, TypeId>,
) -> Option<(Intrinsic, Resource)> {
    let name = stem(&function.name)?.strip_prefix("resource.")?;
    let intrinsic = match name {
        "handlefrombinding" | "handlefromimplicitbinding" => Intrinsic::Handle { implicit: name.contains("implicit") },
        _ if name.starts_with("counterhandle") => Intrinsic::Counter { implicit: name.contains("implicit") },
        "getpointer" => Intrinsic::Element,
        "getbasepointer" => Intrinsic::Contents,
        "updatecounter" => Intrinsic::UpdateCounter,
        "getdimensions.x" => Intrinsic::Length,
        "load.typedbuffer" => Intrinsic::LoadTexel,
        "store.typedbuffer" => Intrinsic::StoreTexel,
        _ => return None,
    };
    let handle = if name.contains("handlefrom") { function.result } else { function.params.first()?.ty };
    let opaque = module.types.as_opaque(handle)?;
    let resource = match (&*opaque.name, &opaque.types[..], &opaque.numbers[..]) {
        ("spirv.VulkanBuffer", &[contents], &[class, writable]) => {
            let space = buffer_space(class);
            let laid_out = packed.get(&contents).filter(|_| space == Space::UNIFORM).map_or(contents, |&it| it);
            let unpacked = (laid_out != contents).then(|| map.get(contents));
            Resource { space, contents: map.get(laid_out), read_only: writable == 0, unpacked }
        }
        _ => Resource { space: Space::CONSTANT, contents: map.get(handle), read_only: false, unpacked: None },
    };
    Some((intrinsic, resource))
}

impl Resources {
    fn lower_in(&mut self, b: &mut Builder) -> Result<()> {
        let has_counters = self.intrinsics.values().any(|it| it.0 == Intrinsic::UpdateCounter);
        // The range and the index of the latest handle. clang makes a counter right after its buffer.
        let mut latest = None;
        let mut texel_pointers = Vec::new();
        b.rewrite(|b, id| {
            let Inst { op: Op::Call(callee), ty, args, .. } = b.body[id].clone() else { return Ok(Rewrite::Keep) };
            let Some(&(intrinsic, resource)) = self.intrinsics.get(&callee) else { return Ok(Rewrite::Keep) };
            let image = Image::of(&b.types, resource.contents);
            Ok(Rewrite::Replace(match (intrinsic, image) {
                (Intrinsic::Handle { implicit }, _) => {
                    let [first, second, range, index] = leading(&args);
                    latest = Some([range, index]);
                    self.handle(b, id, resource, implicit, [first, second, range, index])?
                }
                (Intrinsic::Counter { .. }, _) if !has_counters => b.zero(ty),
                (Intrinsic::Counter { implicit }, _) => {
                    let [range, index] = latest.unwrap_or([b.u32(1), b.u32(0)]);
                    let [_, first, second] = leading(&args);
                    self.handle(b, id, resource, implicit, [first, second, range, index])?
                }
                (Intrinsic::Element, Some(_)) => {
                    texel_pointers.push(id);
                    return Ok(Rewrite::Keep);
                }
                (Intrinsic::Length, Some(image)) => {
                    let size = image.size(b, args[0]);
                    b.split_lanes(size)[0]
                }
                (Intrinsic::LoadTexel, Some(_)) => texels::TexelPointer::new(b, &args).load(b, ty),
                (Intrinsic::StoreTexel, Some(_)) => {
                    let [_, _, value] = leading(&args);
                    texels::TexelPointer::new(b, &args).write(b, value)
                }
                (Intrinsic::Contents, None) if let Some(unpacked) = resource.unpacked => {
                    let copy = b.alloca(unpacked);
                    cbuffers::unpack(b, (copy, unpacked), (args[0], resource.contents));
                    b.cast(CastOp::Space, copy, ty)
                }
                (Intrinsic::Contents, None) if resource.space != Space::CONSTANT => args[0],
                (_, None) if resource.space != Space::CONSTANT => buffer_access(b, intrinsic, resource, ty, &args),
                _ => return Err(b.refuse(id, "this intrinsic does not apply to the type of its resource")),
            }))
        })?;
        texels::lower_pointers(b, &texel_pointers)
    }

    /// `operands` are a set and a binding, or a place in line and a set; and then an array's length and an index.
    fn handle(
        &mut self,
        b: &mut Builder,
        id: InstId,
        resource: Resource,
        implicit: bool,
        operands: [Value; 4],
    ) -> Result<Value> {
        let [Some(first), Some(second), Some(range), _] =
            operands.map(|value| b.as_bits(value).map(|bits| bits as u32))
        else {
            return Err(b.refuse(id, "a resource's binding must be a constant"));
        };
        let slot = if implicit { (second, Err(first)) } else { (first, Ok(second)) };
        let variable = *self.variables.entry((slot, resource)).or_insert_with(|| {
            let name = b.body[id].args.get(4).and_then(|&name| spv_infer_ir::evaluate::constant_string(b, name));
            let variable = Global::new(name.as_deref().unwrap_or("counter"), resource.space, resource.contents);
            let bindings = (range != 1).then_some(if range as i32 > 0 { range } else { 0 });
            b.globals.push(Global { bindings, ..variable })
        });
        let mut address = b.address_of(variable);
        if b.globals[variable].bindings.is_some() {
            address = b.emit(Op::Binding, b.ty(address), &[address, operands[3]]);
            if self.has_non_uniform_indices && operands[3].as_const().is_none() {
                b.decorate(address, native::decoration(Kind::NonUniform, &[]));
            }
        }
        let ty = resource.contents;
        Ok(if resource.space == Space::CONSTANT { b.load(ty, address, b.types.align(ty) as u32) } else { address })
    }

    /// Those without a binding take, in their order, the lowest that are free in their set.
    fn bind(&self, module: &mut Module) {
        let slots: BTreeSet<BindingRequest> = self.variables.keys().map(|key| key.0).collect();
        let mut next = BTreeMap::new();
        let mut chosen = BTreeMap::new();
        for &(set, wanted) in &slots {
            let number = wanted.unwrap_or_else(|_| {
                next.entry(set).or_insert(0..).find(|&number| !slots.contains(&(set, Ok(number)))).unwrap_or(0)
            });
            chosen.insert((set, wanted), number);
        }
        for (&(slot, resource), &variable) in &self.variables {
            let decorations = &mut module.globals[variable].decorations;
            *decorations = binding(slot.0, chosen[&slot]);
            if resource.read_only && resource.space == Space::STORAGE {
                decorations.push(native::decoration(Kind::NonWritable, &[]));
            }
        }
    }

    /// Lists the members of each buffer that holds a struct, or an array of them.
    fn describe(&self, module: &Module, requests: &mut Requests) {
        for (&(_, resource), &variable) in &self.variables {
            let element = element_of(&module.types, resource);
            if module.types.as_struct(element).is_some() {
                let mut members = Vec::new();
                cbuffers::describe(&module.types, element, 0, &module.globals[variable].name, &mut members);
                requests.describe_binding(&module.globals[variable], members);
            }
        }
    }
}

fn element_of(types: &Types, resource: Resource) -> TypeId {
    match types[resource.contents] {
        Type::Array(element, _) => element,
        _ => resource.contents,
    }
}

fn buffer_access(b: &mut Builder, intrinsic: Intrinsic, resource: Resource, ty: TypeId, args: &[Value]) -> Value {
    let element = element_of(&b.types, resource);
    let stride = b.types.size(element).max(1) as i64;
    match intrinsic {
        Intrinsic::UpdateCounter => {
            let change = b.resize(args[1], ty, true);
            let old = b.emit(Op::Atomic(AtomicOp::Add, Ordering::Relaxed, Scope::Device), ty, &[args[0], change]);
            // A decrement gives the new value, and an increment the old one.
            let falls = b.icmp_imm(IntPredicate::Slt, change, 0);
            let new = b.binary(BinOp::Add, old, change);
            b.select(falls, new, old)
        }
        Intrinsic::Length => {
            let bytes = b.emit(Op::BufferSize, TypeId::I32, args);
            b.binary_imm(BinOp::UDiv, bytes, stride)
        }
        _ => {
            // In a struct, the index counts members.
            let member =
                b.types.as_struct(resource.contents).and_then(|it| it.members.get(b.as_bits(args[1])? as usize));
            let at = match member {
                Some(member) => b.offset(args[0], member.offset as i64, &[]),
                None => b.offset(args[0], 0, &[(args[1], stride)]),
            };
            b.cast(CastOp::Space, at, ty)
        }
    }
}

/// An intrinsic's name without `llvm.spv.` and without the types that it is overloaded on.
pub(super) fn stem(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.spv.")?;
    let is_type = |part: &str| {
        let scalar = part.strip_prefix('v').map_or(part, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
        part == "tspirv" || scalar.strip_prefix(['i', 'f', 'p']).is_some_and(|bits| bits.parse::<u32>().is_ok())
    };
    let length: usize = name.split('.').take_while(|part| !is_type(part)).map(|part| part.len() + 1).sum();
    Some(&name[..length.saturating_sub(1)])
}
