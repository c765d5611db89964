//! Finds the buffer arguments whose addresses a kernel looks at, and asks the host which buffer each one is.
//!
//! ```text
//! *out = maybe ? *maybe : 5;      `maybe` gets an identity, by which the host can say that it is null
//! ```
//!
//! An identity is two specialisation constants. Their defaults say that the argument is a buffer of its own, and a driver
//! then folds away all that `addresses` adds for it. A host that cannot give identities is refused such a kernel.

use std::collections::BTreeSet;

use spv_infer_abi::{Abi, ArgumentKind, Identity};
use spv_infer_core::Stored;
use spv_infer_core::regions::{Region, Regions};
use spv_infer_core::storage::{MemoryKind, Solution};
use spv_infer_ir::edit::addresses::before_cast;
use spv_infer_ir::*;
use spv_infer_targets::native::decoration;
use spv_infer_targets::{Context, Host};

/// What a module does with the addresses of its arguments.
#[derive(Default)]
struct AddressUses {
    compared: BTreeSet<GlobalId>,
    /// These are stored in a buffer or a program-scope variable.
    stored: BTreeSet<GlobalId>,
    /// Whether it follows or compares a pointer that may be from another launch.
    uses_foreign: bool,
}

pub fn assign(stored: &mut Stored, Context { config, requests }: &mut Context) -> Result<()> {
    let (module, solution) = stored.edit();
    let host = config.profile.host;
    let regions = &solution.regions;
    let mut uses = AddressUses::default();
    for (function, body) in module.bodies() {
        let finder = UseFinder { module, solution, function, body };
        for (id, _) in body.code() {
            finder.note(id, host, &mut uses).map_err(|refusal| refusal.at(module, function, body, id))?;
        }
    }
    if !host.answers_requests || host.has(Abi::BufferViews) {
        return Ok(());
    }
    let exposed = BTreeSet::from_iter(arguments_in(module, regions, regions.exposed()));
    let escaping = &exposed | &uses.stored;
    for (buffer, default_number) in (&uses.compared | &escaping).into_iter().zip(1..) {
        let (number, number_spec_id) = requests.new_constant(module, u64::from(default_number));
        let (start, start_spec_id) = requests.new_constant(module, 0);
        module.globals[buffer].identity = Some(IdentityConstants { number, default_number, start });
        let is_kept = uses.uses_foreign && escaping.contains(&buffer);
        let ArgumentKind::StorageBuffer { identity, .. } = requests.item_of(buffer) else {
            unreachable!("it is a buffer")
        };
        *identity = Some(Identity::new(number_spec_id, start_spec_id, default_number, is_kept));
    }
    Ok(())
}

fn arguments_in(module: &Module, regions: &Regions, region: &Region) -> impl Iterator<Item = GlobalId> {
    region.objects().filter_map(|object| regions.bound_argument(module, object))
}

struct UseFinder<'a> {
    module: &'a Module,
    solution: &'a Solution,
    function: FuncId,
    body: &'a Body,
}

impl UseFinder<'_> {
    fn note(&self, id: InstId, host: Host, uses: &mut AddressUses) -> Result<()> {
        let inst = &self.body[id];
        if inst.op.is_access() {
            let place = self.region(inst.pointer()).expect("an access goes through a pointer");
            uses.uses_foreign |= place.may_be_foreign();
            let outlives = |object| self.solution.storage[object].memory == MemoryKind::Buffer(Space::STORAGE);
            let stored = inst.stored_value().map(|value| self.arguments_held_by(value)).unwrap_or_default();
            if !stored.is_empty() && place.objects().any(outlives) {
                if host.has(Abi::LastingAddresses) {
                    let refusal = Diagnostic::new("a buffer argument's address is stored where it outlives the launch");
                    return Err(
                        refusal.help("add --feature physical-storage-buffer (64-bit modules only), or store an index")
                    );
                }
                uses.stored.extend(stored);
            }
        }
        let compared = match (&inst.op, &inst.args[..]) {
            (Op::ICmp(_) | Op::Binary(BinOp::Sub), &[left, right]) => [left, right],
            (Op::Atomic(AtomicOp::CompareExchange, ..), &[_, expected, _]) => [id.into(), expected],
            _ => return Ok(()),
        };
        if let [Some(left), Some(right)] = compared.map(|value| self.region(value)) {
            // A test for null gives the same answer whichever launch a pointer is from.
            let is_null = |region: &Region| region.targets.is_empty() && !region.may_be_foreign();
            uses.uses_foreign |= (left.may_be_foreign() || right.may_be_foreign()) && !is_null(left) && !is_null(right);
            let is_within_one = left.targets.len() == 1 && left.objects().eq(right.objects());
            if !is_within_one || left.may_be_number() || right.may_be_number() {
                uses.compared.extend(self.arguments(left).chain(self.arguments(right)));
            }
            if !host.answers_requests && !host.has(Abi::BufferViews) {
                self.check_without_identities(left, right)?;
            }
        }
        Ok(())
    }

    fn region(&self, value: Value) -> Option<&Region> {
        let regions = &self.solution.regions;
        regions
            .of_value(self.module, self.function, before_cast(self.body, value, CastOp::PtrToInt))
            .map(|form| regions.region(&form))
    }

    /// The arguments whose addresses may be in a value, which may be an aggregate.
    fn arguments_held_by(&self, value: Value) -> Vec<GlobalId> {
        let regions = &self.solution.regions;
        let value = before_cast(self.body, value, CastOp::PtrToInt);
        let Some(form) = regions.of_value(self.module, self.function, value) else { return Vec::new() };
        let members = regions.of_members(&form, self.module.type_of(self.body, value));
        members.flat_map(|region| self.arguments(region)).collect()
    }

    fn arguments(&self, region: &Region) -> impl Iterator<Item = GlobalId> {
        arguments_in(self.module, &self.solution.regions, region)
    }

    fn check_without_identities(&self, left: &Region, right: &Region) -> Result<()> {
        // A pointer that the kernel itself may have made null has a test of its own.
        let is_null_test = |tested: &Region, other: &Region| {
            other.targets.is_empty() && !tested.may_be_number() && self.arguments(tested).next().is_some()
        };
        if is_null_test(left, right) || is_null_test(right, left) {
            let refusal = Diagnostic::new("this tests a buffer argument for null, which this host cannot pass");
            return Err(refusal.help("pass a flag that says whether the buffer is there"));
        }
        let aliased = decoration(spirv::Decoration::Aliased, &[]);
        let may_alias =
            |region: &Region| self.arguments(region).any(|it| self.module.globals[it].decorations.contains(&aliased));
        // Pointers that may be in one object are being compared within it.
        let are_apart = left.objects().all(|object| right.objects().all(|other| other != object));
        if are_apart && may_alias(left) && may_alias(right) {
            let refusal =
                Diagnostic::new("this compares two buffer arguments, and this host cannot say if they are one");
            return Err(refusal.help("if they never are, `restrict` on the arguments says so"));
        }
        Ok(())
    }
}
