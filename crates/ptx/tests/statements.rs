//! Single statements, as inline assembly writes them, and what the parser does not understand.

use ptx::{Compute, Function, InstructionKind, Module, Opcode, Operand, Type};

const HEADER: &str = ".version 8.0\n.target sm_75\n.address_size 64\n";
const REGISTERS: &str = ".reg .pred %p<4>; .reg .b32 %r<8>; .reg .f32 %f<4>; .reg .b64 %rd<4>;";

fn module(text: &str) -> Module {
    ptx::parse(&format!("{HEADER}{text}")).unwrap()
}

fn kernel(body: &str) -> Function {
    module(&format!(".entry k() {{ {REGISTERS}\n{body} }}"))
        .functions
        .remove(0)
}

fn compute(function: &Function, index: usize) -> &Compute {
    match &function.body[index].kind {
        InstructionKind::Compute(compute) => compute,
        other => panic!("instruction {index} is {other:?}"),
    }
}

#[test]
fn constants_take_the_format_of_their_operand() {
    for (statement, bits) in [
        ("mov.u32 %r1, -1;", u64::MAX),
        ("mov.u32 %r1, 0x1eU;", 30),
        ("mov.u32 %r1, 017;", 15),
        ("mov.u32 %r1, 0b101;", 5),
        ("mov.u32 %r1, WARP_SZ;", 32),
        ("mov.f32 %f1, 0f7FC00001;", 0x7FC0_0001),
        ("mov.f32 %f1, -2.5e-1;", 0xBE80_0000),
        ("mov.f32 %f1, 0d3FF0000000000000;", 0x3F80_0000),
        ("mov.pred %p1, -1;", 1),
    ] {
        assert_eq!(
            compute(&kernel(statement), 0).src,
            [Operand::Immediate(bits)],
            "{statement}"
        );
    }
}

#[test]
fn an_inner_scope_has_its_own_registers_and_labels() {
    let function = kernel(
        "mov.u32 %r1, 0;
         { .reg .b64 %r1; again: mov.u64 %r1, 1; bra again; }
         { again: mov.u32 %r1, 2; bra again; bra done; }
         done:",
    );
    let [outer, inner, outer_again] = [0, 1, 3].map(|index| compute(&function, index).dst[0]);
    assert_eq!(outer, outer_again);
    assert_eq!(function.registers[inner.0 as usize], Type::B64);
    let branches = [2, 4, 5].map(|index| function.body[index].kind.clone());
    assert_eq!(branches, [1, 3, 6].map(InstructionKind::Branch));
    assert_eq!(function.body[6].kind, InstructionKind::Return);
}

#[test]
fn a_switch_table_lists_its_targets() {
    let function = kernel("table: .branchtargets b, a; brx.idx %r1, table; a: exit; b: trap;");
    assert!(
        matches!(&function.body[0].kind, InstructionKind::BranchIndexed { targets, .. } if targets == &[2, 1])
    );
}

#[test]
fn the_carry_flag_and_negations_become_plain_operands() {
    let chain = kernel("add.cc.u32 %r1, %r2, %r3; addc.u32 %r4, %r5, 0;");
    assert_eq!(
        Operand::Reg(compute(&chain, 0).dst[1]),
        compute(&chain, 1).src[2]
    );

    let negation = kernel("setp.lt.and.s32 %p1|%p2, %r1, 4, !%p3;");
    assert_eq!(compute(&negation, 0).operation.opcode, Opcode::Not);
    assert_eq!(
        compute(&negation, 1).src[2],
        Operand::Reg(compute(&negation, 0).dst[0])
    );
}

#[test]
fn what_is_not_understood_keeps_its_name_and_line() {
    for (statement, expected) in [
        (
            "@%p1 suld.b.1d.v4.b32.trap {%f0,%f1,%f2,%f3}, [%rd1, {%r1}];",
            "suld.b.1d.v4.b32.trap",
        ),
        ("min.novel.f32 %f1, %f2, %f3;", "min.novel.f32"),
        ("mov.u32 %r1, %pm0;", "mov.u32 with %pm0"),
        ("mov.u32 %r8, 0;", "mov.u32 with %r8"),
        ("add.u32 %r1, %p1, 1;", "add.u32"),
        (".novelty 3;", ".novelty"),
        ("bra nowhere;", "a branch to nowhere"),
    ] {
        let function = kernel(&format!("{statement} exit;"));
        let unsupported = InstructionKind::Unsupported {
            name: expected.into(),
            ptx_line: 5,
        };
        assert_eq!(function.body[0].kind, unsupported);
        assert_eq!(function.body[1].kind, InstructionKind::Exit);
    }
}

#[test]
fn an_unknown_declaration_spoils_only_its_users() {
    let module = module(
        ".novelty 3
         .global .texref image;
         .shared .align 16 .b8 stage[64];
         .entry uses() { .reg .b64 %rd; mov.u64 %rd, image; st.shared.u64 [stage], 0; }
         .entry clustered() .explicitcluster .reqnctapercluster 2, 1, 1 { ret; }
         .entry plain(.param .u64 .ptr .global .align 1 p) .minnctapersm 2 { ret; }",
    );
    let spoilt: Vec<_> = module
        .kernels()
        .map(|(_, kernel)| kernel.first_unsupported().is_some())
        .collect();
    assert_eq!(spoilt, [true, true, false]);
    assert_eq!(module.static_shared_size(ptx::FunctionId(0)), 64);
    assert_eq!(module.functions[2].params[0].align, 8);
}

#[test]
fn a_packed_struct_spells_an_address_in_bytes() {
    let module = module(".global .u8 me[3] = {7, 0xFF(generic(me)+4), 0xFF00(generic(me)+4)};");
    let parts: Vec<_> = module.variables[0]
        .relocations
        .iter()
        .map(|it| (it.offset, it.size, it.shift))
        .collect();
    assert_eq!(parts, [(1, 1, 0), (2, 1, 8)]);
}

#[test]
fn paths_lose_their_escapes() {
    let module = module(".file 1 \"C:\\\\caf\\303\\251\\\\a.cu\", 0, 0\n.file 2 \"/src\" \"b.cu\"");
    assert_eq!(module.files, ["C:\\café\\a.cu", "/src/b.cu"]);
}

#[test]
fn huge_declarations_allocate_nothing() {
    let module = module(
        ".global .b8 big[1000000000000] = {1};
         .entry k() { .reg .b32 %r<4000000000>; mov.u32 %r3999999999, 0; }",
    );
    assert_eq!(
        (module.variables[0].size, module.variables[0].init.len()),
        (1_000_000_000_000, 1)
    );
    assert_eq!(module.functions[0].registers, [Type::B32]);
}

#[test]
fn text_that_is_no_module_is_an_error() {
    for (text, expected) in [
        (
            "__global__ void k() {}".to_owned(),
            "line 1 of the PTX: this is not PTX",
        ),
        (
            format!("{HEADER}.entry k() {{\nret;"),
            "line 5 of the PTX: the text stops",
        ),
        (
            ".version 8.0\n.address_size 32".to_owned(),
            "line 2 of the PTX: addresses must",
        ),
        (
            format!("{HEADER}.entry k() {}", "{".repeat(100)),
            "line 4 of the PTX: scopes are nested",
        ),
    ] {
        let message = ptx::parse(&text).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}
