//! Finds what FXC refuses. It is the HLSL compiler that comes with Windows, which wgpu
//! uses for Direct3D 12. DXC, which .ci/shaders runs, accepts more.

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Block, Expression, Function, Handle, Module, Span, Statement, TypeInner};

/// Returns the statements that write at a variable index to a vector, a matrix, or an
/// array within a structure. FXC takes those only in a loop that it can unroll (errors
/// X3500 and X3511). A storage buffer is written by byte offset, and has no such limit.
pub fn refused_writes(module: &Module, info: &ModuleInfo) -> Vec<Span> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points = module.entry_points.iter().enumerate().map(|(i, entry)| (&entry.function, info.get_entry_point(i)));
    let mut refused = Vec::new();
    for (function, info) in functions.chain(entry_points) {
        each_store(&function.body, &mut |pointer, span| {
            if is_refused(module, function, info, pointer) {
                refused.push(span);
            }
        });
    }
    refused
}

fn each_store(block: &Block, visit: &mut impl FnMut(Handle<Expression>, Span)) {
    for (statement, span) in block.span_iter() {
        match statement {
            Statement::Store { pointer, .. } => visit(*pointer, *span),
            Statement::Block(inner) => each_store(inner, visit),
            Statement::If { accept: a, reject: b, .. } | Statement::Loop { body: a, continuing: b, .. } => {
                each_store(a, visit);
                each_store(b, visit);
            }
            Statement::Switch { cases, .. } => cases.iter().for_each(|case| each_store(&case.body, visit)),
            _ => {}
        }
    }
}

/// Follows a pointer from its last index back to its variable.
fn is_refused(module: &Module, function: &Function, info: &FunctionInfo, mut pointer: Handle<Expression>) -> bool {
    let mut array_at_variable_index = false;
    loop {
        let variable_index;
        (pointer, variable_index) = match function.expressions[pointer] {
            Expression::Access { base, .. } => (base, true),
            Expression::AccessIndex { base, .. } => (base, false),
            _ => return false,
        };
        let indexed = info[pointer].ty.inner_with(&module.types);
        let space = indexed.pointer_space();
        if matches!(space, Some(AddressSpace::Storage { .. })) {
            return false;
        }
        let container = match indexed {
            TypeInner::Pointer { base, .. } => &module.types[*base].inner,
            column_of_a_matrix => column_of_a_matrix,
        };
        match container {
            TypeInner::Array { .. } => array_at_variable_index |= variable_index,
            TypeInner::Struct { .. } if array_at_variable_index && space != Some(AddressSpace::WorkGroup) => return true,
            _ if variable_index => return true,
            _ => {}
        }
    }
}

#[test]
fn only_the_writes_that_fxc_refuses_are_found() {
    for (statement, refused) in [
        ("v[i] = 1.0;", true),
        ("v[i] += 1.0;", true),
        ("loop { if i > 0u { v[i] = 1.0; } break; }", true),
        ("switch i { default: { m[i] = v; } }", true),
        ("m[0][i] = 1.0;", true),
        ("m[i].x = 1.0;", true),
        ("vectors[0][i] = 1.0;", true),
        ("tile[0][i] = 1.0;", true),
        ("s.values[i] = 1.0;", true),
        ("v[2] = v[i];", false),
        ("vectors[i].x = 1.0;", false),
        ("tile[i] = v;", false),
        ("s.values[1] = 1.0;", false),
        ("buffer[i][i] = 1.0;", false),
    ] {
        let source = format!(
            "struct S {{ values: array<f32, 4> }}
            @group(0) @binding(0) var<storage, read_write> buffer: array<vec4f>;
            var<workgroup> tile: array<vec4f, 4>;
            fn f(i: u32) {{ var v: vec4f; var m: mat4x4f; var vectors: array<vec4f, 4>; var s: S; {statement} }}"
        );
        let (module, info) = crate::parse(&source).unwrap();
        assert_eq!(refused_writes(&module, &info).len(), usize::from(refused), "{statement}");
    }
}
