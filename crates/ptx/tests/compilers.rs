//! What each compiler makes of `samples/sample.cu` reads back as what that file says.

use ptx::{Function, FunctionId, InstructionKind, Module, Shape, Space, Symbol, Type, Variable};

const NVRTC_LINEINFO: &str = include_str!("samples/nvrtc-lineinfo.ptx");
const NVRTC_DEBUG: &str = include_str!("samples/nvrtc-debug.ptx");
const NVRTC_13_SM_120: &str = include_str!("samples/nvrtc13-sm120.ptx");
const CLANG_DEBUG: &str = include_str!("samples/clang-debug.ptx");

fn every_sample() -> [Module; 4] {
    [NVRTC_LINEINFO, NVRTC_DEBUG, NVRTC_13_SM_120, CLANG_DEBUG]
        .map(|text| ptx::parse(text).unwrap())
}

fn kernel(module: &Module) -> (FunctionId, &Function) {
    module.kernels().next().unwrap()
}

fn variable<'m>(module: &'m Module, name: &str) -> &'m Variable {
    module
        .variables
        .iter()
        .find(|variable| variable.source_name() == name)
        .unwrap()
}

#[test]
fn everything_is_understood() {
    for module in every_sample() {
        assert_eq!(
            module
                .functions
                .iter()
                .find_map(Function::first_unsupported),
            None
        );
    }
    assert_eq!(
        every_sample().map(|module| module.target),
        [75, 75, 120, 75]
    );
}

#[test]
fn the_kernel_has_its_signature_and_limits() {
    for module in every_sample() {
        let (id, kernel) = kernel(&module);
        let layout: Vec<_> = kernel
            .params
            .iter()
            .map(|it| (it.offset, it.size, it.align, it.is_array))
            .collect();
        assert_eq!(
            layout,
            [(0, 8, 8, false), (8, 1, 1, false), (16, 16, 8, true)]
        );
        assert_eq!(kernel.params[0].ty, Type::U64);
        assert_eq!(kernel.source_name(), "demo::mix<8>");
        assert_eq!(kernel.max_threads, Some([128, 1, 1]));
        assert_eq!(module.static_shared_size(id), 8 * 3 * 2);
    }
}

#[test]
fn variables_have_their_initial_values() {
    for module in every_sample() {
        let (table, scale) = (variable(&module, "table"), variable(&module, "scale"));
        assert_eq!((table.space, table.size), (Space::Global, 16));
        assert_eq!(table.init[..9], [1, 0, 0, 0, 2, 0, 0, 0, 3]);
        assert_eq!(
            (scale.space, &scale.init[..]),
            (Space::Const, &1f32.to_le_bytes()[..])
        );

        let address = variable(&module, "third").relocations[0];
        assert!(matches!(address.symbol, Symbol::Variable(id) if module.variable(id) == table));
        assert_eq!(
            (address.generic, address.addend, address.size),
            (true, 8, 8)
        );
    }
}

#[test]
fn debug_information_gives_shapes_and_local_arrays() {
    let shape = |element_size, extents: &[u64]| {
        Some(Shape {
            scalar: Some(ptx::Scalar::Signed),
            ..Shape::new(element_size, extents)
        })
    };
    assert_eq!(
        variable(&ptx::parse(CLANG_DEBUG).unwrap(), "tile").shape,
        shape(2, &[8, 3])
    );
    for text in [NVRTC_DEBUG, CLANG_DEBUG] {
        let module = ptx::parse(text).unwrap();
        assert_eq!(variable(&module, "table").shape, shape(4, &[4]));
        assert_eq!(kernel(&module).1.param_names, ["out", "at", "pair"]);
        let locals = &kernel(&module).1.locals;
        let window = locals.iter().find(|local| local.name == "window").unwrap();
        assert_eq!((window.size, window.shape.element_size), (20, 4));
        assert!(
            locals
                .windows(2)
                .all(|pair| pair[0].offset + pair[0].size <= pair[1].offset)
        );
    }
}

#[test]
fn inlined_code_leads_back_to_its_call() {
    let module = ptx::parse(NVRTC_LINEINFO).unwrap();
    let product = kernel(&module).1.body.iter().find(|instruction| {
        matches!(&instruction.kind, InstructionKind::Compute(compute)
            if compute.operation.ty == Type::F32 && matches!(compute.operation.opcode, ptx::Opcode::Mul(_)))
    });
    let chain = std::iter::successors(product.unwrap().location, |&id| {
        module.location(id).inlined_at
    });
    let lines: Vec<_> = chain.map(|id| module.location(id).line).collect();
    assert_eq!(lines, [22, 23, 33]);
    assert!(module.files[0].ends_with("sample.cu"));
}
