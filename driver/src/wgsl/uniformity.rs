//! Lets WGSL's own analysis prove that each barrier is in uniform control flow.
//!
//! The pass `meetings` has made that true. So every branch that decides whether a barrier is reached has a condition on which
//! the workgroup agrees. WGSL believes that only of constants, read-only memory, and what is computed from those. Any other such
//! condition is passed through workgroup memory, which costs two barriers:
//!
//! ```text
//! if (rounds != 0) { workgroupBarrier(); }     =>     atomicStore(&agreed, u32(rounds != 0));
//!                                                     if (workgroupUniformLoad(&agreed) != 0) { workgroupBarrier(); }
//! ```

use naga::{
    AddressSpace, Arena, Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Module, Scalar, Statement,
};
use naga::{StorageAccess, Type, TypeInner};
use rustc_hash::FxHashSet;

use super::continues::Remover;
use super::group_ids;
use super::walk::{NOWHERE, blocks_of, blocks_of_mut, emit, holds, operands};

type Functions = FxHashSet<Handle<Function>>;
type Expressions = FxHashSet<Handle<Expression>>;

pub fn prove(module: &mut Module) {
    // A function comes after those that it calls.
    let mut waiting = Functions::default();
    for (handle, function) in module.functions.iter() {
        if function.body.iter().any(|statement| waits(statement, &waiting)) {
            waiting.insert(handle);
        }
    }
    if waiting.is_empty() {
        return;
    }
    let uniform_parameters = group_ids::pass_as_parameters(module, &waiting);
    let inners = [TypeInner::Scalar(Scalar::BOOL), TypeInner::Scalar(Scalar::U32), TypeInner::Atomic(Scalar::U32)];
    let [boolean, word, atomic] = inners.map(|inner| module.types.insert(Type { name: None, inner }, NOWHERE));
    let mut agreed = None;
    for (_, function) in module.functions.iter_mut().filter(|(handle, _)| waiting.contains(handle)) {
        let remover =
            &mut Remover { expressions: &mut function.expressions, variables: &mut function.local_variables, boolean };
        remove_continues(&mut function.body, remover, &waiting);
        let mut search = Search {
            function,
            globals: &module.global_variables,
            waiting: &waiting,
            varying: Default::default(),
            varying_variables: Default::default(),
            deciding: Default::default(),
        };
        let unproved = search.unproved_conditions(uniform_parameters);
        if !unproved.is_empty() {
            let variable = *agreed.get_or_insert_with(|| add_word(&mut module.global_variables, atomic));
            let pointer = function.expressions.append(Expression::GlobalVariable(variable), NOWHERE);
            Agreement { expressions: &mut function.expressions, waiting: &waiting, unproved, pointer, word }
                .add_to(&mut function.body, Ahead::default());
        }
    }
}

fn add_word(globals: &mut Arena<GlobalVariable>, ty: Handle<Type>) -> Handle<GlobalVariable> {
    let name = Some("agreed".into());
    globals.append(
        GlobalVariable {
            name,
            space: AddressSpace::WorkGroup,
            binding: None,
            ty,
            init: None,
            memory_decorations: Default::default(),
        },
        NOWHERE,
    )
}

fn waits(statement: &Statement, waiting: &Functions) -> bool {
    holds(statement, &|inner| match inner {
        Statement::Call { function, .. } => waiting.contains(function),
        _ => matches!(inner, Statement::ControlBarrier(_) | Statement::MemoryBarrier(_)),
    })
}

fn remove_continues(block: &mut Block, remover: &mut Remover, waiting: &Functions) {
    for statement in block.iter_mut().filter(|statement| waits(statement, waiting)) {
        if let Statement::Loop { body, .. } = statement {
            remover.remove_from(body);
        }
        blocks_of_mut(statement).into_iter().for_each(|inner| remove_continues(inner, remover, waiting));
    }
}

/// What may come after a statement.
#[derive(Clone, Copy, Default)]
struct Ahead {
    /// A barrier, which a return would miss.
    has_barrier: bool,
    /// The next round of a loop whose invocations must stay together, which a break would miss.
    has_round: bool,
}

impl Ahead {
    /// For each statement of a block that this comes after.
    fn in_block(mut self, block: &Block, waiting: &Functions) -> Vec<Self> {
        let mut each = vec![self; block.len()];
        for (index, statement) in block.iter().enumerate().rev() {
            each[index] = self;
            self.has_barrier = self.has_barrier || waits(statement, waiting);
        }
        each
    }

    /// Whether a branch or a loop decides who comes to a barrier.
    fn is_decided_by(self, statement: &Statement, waiting: &Functions) -> bool {
        let returns = || holds(statement, &|inner| matches!(inner, Statement::Return { .. }));
        waits(statement, waiting) || self.has_barrier && returns() || self.has_round && breaks(statement)
    }

    /// For the blocks inside a statement that decides.
    fn inside(self, statement: &Statement) -> Self {
        if let Statement::Loop { .. } = statement { Self { has_barrier: true, has_round: true } } else { self }
    }
}

/// Whether it leaves the loop around it.
fn breaks(statement: &Statement) -> bool {
    match statement {
        Statement::Break => true,
        Statement::Loop { .. } => false,
        _ => blocks_of(statement).into_iter().flatten().any(breaks),
    }
}

/// Finds what WGSL may take to vary. It errs on that side, since it follows no variable from one statement to the next.
struct Search<'a> {
    function: &'a Function,
    globals: &'a Arena<GlobalVariable>,
    waiting: &'a Functions,
    varying: Expressions,
    varying_variables: FxHashSet<Handle<LocalVariable>>,
    deciding: Expressions,
}

impl Search<'_> {
    fn unproved_conditions(&mut self, uniform_parameters: usize) -> Expressions {
        let first_uniform = (self.function.arguments.len() - uniform_parameters) as u32;
        loop {
            for (handle, expression) in self.function.expressions.iter() {
                let varies = match *expression {
                    Expression::FunctionArgument(index) => index < first_uniform,
                    Expression::LocalVariable(variable) => self.varying_variables.contains(&variable),
                    Expression::GlobalVariable(variable) => !is_read_only(self.globals[variable].space),
                    Expression::Load { pointer } => self.varying.contains(&pointer),
                    _ => {
                        operands(expression).is_none_or(|operands| operands.iter().any(|it| self.varying.contains(it)))
                    }
                };
                self.varying.extend(varies.then_some(handle));
            }
            let known = self.varying_variables.len();
            self.visit(&self.function.body, Some(Ahead::default()));
            if self.varying_variables.len() == known {
                return self.deciding.intersection(&self.varying).copied().collect();
            }
        }
    }

    /// Without `ahead`, control may not be uniform in the block.
    fn visit(&mut self, block: &Block, ahead: Option<Ahead>) {
        let each = ahead.map(|ahead| ahead.in_block(block, self.waiting));
        for (index, statement) in block.iter().enumerate() {
            match *statement {
                Statement::Store { pointer, value }
                    if ahead.is_none() || self.varying.contains(&pointer) || self.varying.contains(&value) =>
                {
                    self.spoil(pointer)
                }
                Statement::Call { ref arguments, .. } => arguments.iter().for_each(|&argument| self.spoil(argument)),
                Statement::Block(ref inner) => self.visit(inner, each.as_ref().map(|each| each[index])),
                Statement::If { condition, .. } | Statement::Loop { break_if: Some(condition), .. } => {
                    let inside = self.visit_inside(statement, each.as_ref().map(|each| each[index]));
                    self.deciding.extend(inside.map(|_| condition));
                }
                Statement::Loop { .. } => _ = self.visit_inside(statement, each.as_ref().map(|each| each[index])),
                _ => {}
            }
        }
    }

    fn visit_inside(&mut self, statement: &Statement, ahead: Option<Ahead>) -> Option<Ahead> {
        let inside =
            ahead.filter(|ahead| ahead.is_decided_by(statement, self.waiting)).map(|ahead| ahead.inside(statement));
        blocks_of(statement).into_iter().for_each(|inner| self.visit(inner, inside));
        inside
    }

    fn spoil(&mut self, pointer: Handle<Expression>) {
        match self.function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => self.spoil(base),
            Expression::LocalVariable(variable) => _ = self.varying_variables.insert(variable),
            _ => {}
        }
    }
}

fn is_read_only(space: AddressSpace) -> bool {
    space == AddressSpace::Uniform || space == AddressSpace::Storage { access: StorageAccess::LOAD }
}

struct Agreement<'a> {
    expressions: &'a mut Arena<Expression>,
    waiting: &'a Functions,
    unproved: Expressions,
    pointer: Handle<Expression>,
    word: Handle<Type>,
}

impl Agreement<'_> {
    fn add_to(&mut self, block: &mut Block, ahead: Ahead) {
        let each = ahead.in_block(block, self.waiting);
        for ((mut statement, span), ahead) in std::mem::take(block).span_into_iter().zip(each) {
            if ahead.is_decided_by(&statement, self.waiting) {
                let inside = ahead.inside(&statement);
                blocks_of_mut(&mut statement).into_iter().for_each(|inner| self.add_to(inner, inside));
                match &mut statement {
                    Statement::If { condition, .. } => self.agree_on(block, condition),
                    Statement::Loop { continuing, break_if: Some(condition), .. } => {
                        self.agree_on(continuing, condition)
                    }
                    _ => {}
                }
            }
            block.push(statement, span);
        }
    }

    fn agree_on(&mut self, block: &mut Block, condition: &mut Handle<Expression>) {
        if !self.unproved.contains(condition) {
            return;
        }
        let value = emit(self.expressions, block, Expression::As { expr: *condition, target: Scalar::U32 });
        block.push(Statement::Store { pointer: self.pointer, value }, NOWHERE);
        let result = self.expressions.append(Expression::WorkGroupUniformLoadResult { ty: self.word }, NOWHERE);
        block.push(Statement::WorkGroupUniformLoad { pointer: self.pointer, result }, NOWHERE);
        *condition = emit(self.expressions, block, Expression::As { expr: result, target: Scalar::BOOL });
    }
}
