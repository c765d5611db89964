//! A constructor that cannot be run at compile time, and whether a device can run it.

use spv_infer_ir::evaluate::Stuck;
use spv_infer_ir::*;

pub struct Failed {
    pub constructor: FuncId,
    pub reason: Stuck,
    /// The variables that it may use.
    pub variables: Vec<GlobalId>,
}

/// Why a device cannot run a constructor either.
pub enum Obstacle {
    Unshared(GlobalId),
    TooLong,
}

impl Failed {
    pub fn obstacle(&self, module: &Module) -> Option<Obstacle> {
        // One invocation runs it for all, and cannot fill another workgroup's variables, or a shader's statics. A host
        // too fills only one thread's `thread_local`.
        let is_apart = |global: &Global| {
            global.space == Space::WORKGROUP || global.space == Space::PRIVATE && !module.has_flat_pointers
        };
        let unshared = self.variables.iter().copied().find(|&id| is_apart(&module.globals[id]));
        unshared.map(Obstacle::Unshared).or((self.reason == Stuck::out_of_steps()).then_some(Obstacle::TooLong))
    }

    pub fn left_to_host(&self, module: &Module) -> Diagnostic {
        let constructor = symbol(&module.functions[self.constructor].name);
        Diagnostic::new(format!("the global constructor {constructor} is the host's code, and is left out"))
            .note("a device cannot run it, and no kernel uses a variable that it fills")
    }

    /// Refuses it unless a device can run it. `needed` is a variable that it fills, and that the module uses.
    pub fn check(&self, module: &Module, needed: GlobalId) -> Result<()> {
        let refusal = match self.obstacle(module) {
            Some(Obstacle::Unshared(variable)) => {
                let name = symbol(&module.globals[variable].name);
                Diagnostic::new(format!("a global constructor uses {name}, which invocations do not all share"))
            }
            Some(Obstacle::TooLong) => {
                let name = symbol(&module.globals[needed].name);
                Diagnostic::new(format!(
                    "{name} needs a global constructor, which would keep a launch waiting too long"
                ))
            }
            None => return Ok(()),
        };
        let constructor = symbol(&module.functions[self.constructor].name);
        let reason = format!("{constructor} cannot be run at compile time, because it {}", self.reason.0);
        Err(refusal.note(reason).help("give the variable a constant initialiser, or fill it in a kernel"))
    }
}
