//! Mends what naga's reader of SPIR-V makes of two uses of a texture.

use naga::{Expression, Function, Handle, ImageQuery, Module, Scalar, TypeInner};

pub fn mend(module: &mut Module) {
    let Module { functions, global_variables, types, .. } = module;
    for (_, function) in functions.iter_mut() {
        // The size has a lane for each axis, and the layers were in the next.
        let layer_lane = |function: &Function, image: Handle<Expression>| {
            let Expression::GlobalVariable(variable) = function.expressions[image] else { return None };
            matches!(types[global_variables[variable].ty].inner, TypeInner::Image { arrayed: true, .. }).then_some(2)
        };
        for handle in function.expressions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
            match function.expressions[handle] {
                Expression::AccessIndex { base, index }
                    if let Expression::ImageQuery { image, query: ImageQuery::Size { .. } } =
                        function.expressions[base]
                        && layer_lane(function, image) == Some(index) =>
                {
                    function.expressions[handle] = Expression::ImageQuery { image, query: ImageQuery::NumLayers };
                }
                // A gather of depths is a vector already.
                Expression::Splat { value, .. }
                    if let Expression::ImageSample { gather: Some(_), .. } = function.expressions[value] =>
                {
                    function.expressions[handle] = Expression::As { expr: value, target: Scalar::F32 };
                }
                _ => {}
            }
        }
    }
}
