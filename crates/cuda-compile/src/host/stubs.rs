//! In host code from clang, each kernel is a stub: a function that launches the real one.

/// What a stub's name has in front of its kernel's.
const PREFIX: &str = "__device_stub__";

/// Makes `entry` a kernel, for the interpreter to start at, and the stubs plain functions to call.
pub(super) fn mark_functions(module: &mut ptx::Module, entry: &str) {
    for function in &mut module.functions {
        function.is_kernel &= !function.name.contains(PREFIX);
        function.is_kernel |= function.name == entry;
    }
}

/// The symbols that a stub's kernel may have. A mangled name has its length in front of it, and
/// the digits of that cannot be told from those that end a namespace's name.
pub fn kernel_symbols(stub: &str) -> impl Iterator<Item = String> {
    stub.split_once(PREFIX)
        .into_iter()
        .flat_map(|(before, after)| {
            let mangled = (0..before.len()).filter_map(move |start| {
                let (scope, digits) = before.split_at_checked(start)?;
                let length = digits.parse::<usize>().ok()?.checked_sub(PREFIX.len())?;
                Some(format!("{scope}{length}{after}"))
            });
            mangled.chain(before.is_empty().then(|| after.to_owned()))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stub_leads_to_its_kernel() {
        for (stub, kernel) in [
            ("__device_stub__add", "add"),
            ("_Z18__device_stub__addPi", "_Z3addPi"),
            ("_ZN2v218__device_stub__addEPi", "_ZN2v23addEPi"),
        ] {
            assert!(
                kernel_symbols(stub).any(|symbol| symbol == kernel),
                "{stub}"
            );
        }
        assert_eq!(kernel_symbols("_Z3addPi").count(), 0);
    }
}
