//! Finds the pointers that a kernel is handed. Their types say what the buffers hold.

use ptx::{Function, Scalar, Shape};

use crate::memory::Memory;
use crate::module::Loaded;

pub(super) struct Pointer<'a> {
    /// Such as `out` or `scene.radius`.
    pub(super) name: String,
    pub(super) address: u64,
    pub(super) target: &'a Shape,
}

/// `arguments` are laid out as the function's parameters are.
pub(super) fn in_arguments<'a>(function: &'a Function, arguments: &[u8]) -> Vec<Pointer<'a>> {
    let params = function
        .params
        .iter()
        .zip(&function.param_names)
        .zip(&function.param_shapes);
    let each = params.filter_map(|((param, name), shape)| {
        Some(within(
            name,
            shape.as_ref()?,
            arguments.get(param.offset as usize..)?,
        ))
    });
    each.flatten().collect()
}

/// Those in `__constant__` and `__device__` variables. Of an array, it looks at the first element.
pub(super) fn in_variables<'a>(module: &'a Loaded, memory: &Memory) -> Vec<Pointer<'a>> {
    let each = module.variables().filter_map(|(variable, address)| {
        let shape = variable.shape.as_ref()?;
        let mut bytes = vec![0; variable.size.min(shape.element_size.into()) as usize];
        memory.read(address, &mut bytes).ok()?;
        Some(within(&variable.source_name(), shape, &bytes))
    });
    each.flatten().collect()
}

fn within<'a>(name: &str, shape: &'a Shape, bytes: &[u8]) -> Vec<Pointer<'a>> {
    if let (Some(Scalar::Pointer(Some(target))), Some(&bytes)) =
        (&shape.scalar, bytes.first_chunk())
    {
        return vec![Pointer {
            name: name.to_owned(),
            address: u64::from_le_bytes(bytes),
            target,
        }];
    }
    let members = shape.members.iter().filter_map(|it| {
        Some(within(
            &it.path(name),
            &it.shape,
            bytes.get(it.offset as usize..)?,
        ))
    });
    members.flatten().collect()
}
