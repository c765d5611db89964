//! Passes a workgroup's id and the number of workgroups as parameters, which WGSL knows to be uniform.
//!
//! naga keeps every built-in input in a private variable, and WGSL takes each of those to differ between invocations.

use naga::{
    Binding, Block, BuiltIn, Expression, Function, FunctionArgument, GlobalVariable, Handle, Module, Scalar, Statement,
};
use rustc_hash::FxHashSet;

use super::walk::{NOWHERE, blocks_of_mut};

/// Each of `functions` gets more parameters, after its own. Their callers must be among them, or be entry points. Gives how many.
pub fn pass_as_parameters(module: &mut Module, functions: &FxHashSet<Handle<Function>>) -> usize {
    let mut variables: Vec<Handle<GlobalVariable>> =
        module.entry_points.iter().flat_map(|entry| copies(&entry.function)).map(|it| it.0).collect();
    variables.sort_unstable();
    variables.dedup();
    for (_, function) in module.functions.iter_mut().filter(|(handle, _)| functions.contains(handle)) {
        let mut parameters = Vec::new();
        for &variable in &variables {
            let parameter = Expression::FunctionArgument(function.arguments.len() as u32);
            function.arguments.push(FunctionArgument {
                name: None,
                ty: module.global_variables[variable].ty,
                binding: None,
            });
            replace_variable(function, variable, &parameter);
            parameters.push(function.expressions.append(parameter, NOWHERE));
        }
        add_arguments(&mut function.body, functions, &parameters);
    }
    for entry in &mut module.entry_points {
        let copied = copies(&entry.function);
        // An entry point that lacks one reaches no code that reads it.
        let argument = |&variable: &Handle<GlobalVariable>| match copied.iter().find(|it| it.0 == variable) {
            Some(&(_, argument)) => argument,
            None => {
                entry.function.expressions.append(Expression::ZeroValue(module.global_variables[variable].ty), NOWHERE)
            }
        };
        let arguments: Vec<_> = variables.iter().map(argument).collect();
        add_arguments(&mut entry.function.body, functions, &arguments);
    }
    variables.len()
}

/// The variables in which an entry point keeps such inputs, each with its parameter.
fn copies(entry: &Function) -> Vec<(Handle<GlobalVariable>, Handle<Expression>)> {
    let copy = |statement: &Statement| {
        let Statement::Store { pointer, value } = *statement else { return None };
        let Expression::GlobalVariable(variable) = entry.expressions[pointer] else { return None };
        let Expression::FunctionArgument(index) = entry.expressions[value] else { return None };
        let binding = &entry.arguments[index as usize].binding;
        matches!(binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)))
            .then_some((variable, value))
    };
    entry.body.iter().filter_map(copy).collect()
}

/// A pointer into the variable becomes a value, and a load through that a conversion that changes nothing.
fn replace_variable(function: &mut Function, variable: Handle<GlobalVariable>, parameter: &Expression) {
    let mut values = FxHashSet::default();
    for (handle, expression) in function.expressions.iter_mut() {
        match *expression {
            Expression::GlobalVariable(it) if it == variable => *expression = parameter.clone(),
            Expression::AccessIndex { base, .. } | Expression::Access { base, .. } if values.contains(&base) => {}
            Expression::Load { pointer } if values.contains(&pointer) => {
                *expression = Expression::As { expr: pointer, target: Scalar::U32 };
                continue;
            }
            _ => continue,
        }
        values.insert(handle);
    }
}

fn add_arguments(block: &mut Block, callees: &FxHashSet<Handle<Function>>, added: &[Handle<Expression>]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Call { function, arguments, .. } if callees.contains(function) => arguments.extend(added),
            _ => blocks_of_mut(statement).into_iter().for_each(|inner| add_arguments(inner, callees, added)),
        }
    }
}
