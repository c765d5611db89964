//! Rewrites a loop without `continue`. WGSL does not see that invocations which took one rejoin the rest in the next round.
//!
//! ```text
//! loop { barrier(); if (c) { continue; } f(); }     =>     loop { skips = false; barrier(); if (c) { skips = true; } if (!skips) { f(); } }
//! ```

use naga::{Arena, Block, Expression, Handle, Literal, LocalVariable, Statement, Type, UnaryOperator};

use super::walk::{NOWHERE, blocks_of_mut, emit};

pub struct Remover<'a> {
    pub expressions: &'a mut Arena<Expression>,
    pub variables: &'a mut Arena<LocalVariable>,
    pub boolean: Handle<Type>,
}

impl Remover<'_> {
    pub fn remove_from(&mut self, body: &mut Block) {
        let mut flag = None;
        self.remove(body, true, &mut flag);
        if let Some(flag) = flag {
            let mut start = Block::new();
            self.set(&mut start, flag, false);
            body.splice(..0, start);
        }
    }

    /// `is_last` says that nothing follows the block in its round. Gives whether the block may set the flag.
    fn remove(&mut self, block: &mut Block, is_last: bool, flag: &mut Option<Handle<Expression>>) -> bool {
        let mut statements = std::mem::take(block).span_into_iter().map(|it| it.0).peekable();
        while let Some(mut statement) = statements.next() {
            if let Statement::Continue = statement {
                if !is_last {
                    let flag = *flag.get_or_insert_with(|| self.add_flag());
                    self.set(block, flag, true);
                }
                return !is_last;
            }
            let ends_round = is_last && statements.peek().is_none();
            let mut may_skip = false;
            if !matches!(statement, Statement::Loop { .. }) {
                blocks_of_mut(&mut statement)
                    .into_iter()
                    .for_each(|inner| may_skip |= self.remove(inner, ends_round, flag));
            }
            block.push(statement, NOWHERE);
            if let Some(pointer) = flag.filter(|_| may_skip) {
                let mut accept = Block::from_vec(statements.collect());
                self.remove(&mut accept, is_last, flag);
                let skips = emit(self.expressions, block, Expression::Load { pointer });
                let condition =
                    emit(self.expressions, block, Expression::Unary { op: UnaryOperator::LogicalNot, expr: skips });
                block.push(Statement::If { condition, accept, reject: Block::new() }, NOWHERE);
                return true;
            }
        }
        false
    }

    fn add_flag(&mut self) -> Handle<Expression> {
        let variable =
            self.variables.append(LocalVariable { name: Some("skips".into()), ty: self.boolean, init: None }, NOWHERE);
        self.expressions.append(Expression::LocalVariable(variable), NOWHERE)
    }

    fn set(&mut self, block: &mut Block, pointer: Handle<Expression>, value: bool) {
        let value = emit(self.expressions, block, Expression::Literal(Literal::Bool(value)));
        block.push(Statement::Store { pointer, value }, NOWHERE);
    }
}
