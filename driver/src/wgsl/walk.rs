//! Walks over naga's statements and expressions, as far as a module for WebGPU has them. It has no switch.

use naga::{Block, Expression, Handle, Span, Statement};

pub const NOWHERE: Span = Span::UNDEFINED;

pub fn blocks_of(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

pub fn blocks_of_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Whether it, or any statement inside it, is wanted.
pub fn holds(statement: &Statement, wanted: &impl Fn(&Statement) -> bool) -> bool {
    wanted(statement) || blocks_of(statement).into_iter().flatten().any(|inner| holds(inner, wanted))
}

/// The operands of an expression that only computes. Any other gives `None`.
pub fn operands(expression: &Expression) -> Option<Vec<Handle<Expression>>> {
    use Expression::*;
    Some(match *expression {
        Literal(_) | Constant(_) | Override(_) | ZeroValue(_) | ArrayLength(_) => Vec::new(),
        Compose { ref components, .. } => components.clone(),
        AccessIndex { base: only, .. } | Splat { value: only, .. } | Swizzle { vector: only, .. } => vec![only],
        Unary { expr: only, .. }
        | As { expr: only, .. }
        | Bitcast { expr: only, .. }
        | Relational { argument: only, .. } => vec![only],
        Access { base: left, index: right } | Binary { left, right, .. } => vec![left, right],
        Select { condition, accept, reject } => vec![condition, accept, reject],
        Math { arg, arg1, arg2, arg3, .. } => [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect(),
        _ => return None,
    })
}

/// Adds an expression that is computed at the end of `block`.
pub fn emit(
    expressions: &mut naga::Arena<Expression>,
    block: &mut Block,
    expression: Expression,
) -> Handle<Expression> {
    let is_always_there = expression.needs_pre_emit();
    let handle = expressions.append(expression, NOWHERE);
    if !is_always_there {
        block.push(Statement::Emit(naga::Range::new_from_bounds(handle, handle)), NOWHERE);
    }
    handle
}
