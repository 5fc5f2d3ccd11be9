//! Makes an [`Operation`] of a computing instruction's opcode and modifiers.

use super::modifiers::Modifiers;
use crate::{
    BoolOp, Carry, Comparison, FloatClass, Opcode, Operation, Part, PermuteMode, Rounding, Type,
    Video, VideoOp,
};

const ROUNDINGS: [(&str, Rounding); 7] = [
    ("rna", Rounding::NearestAway),
    ("rn", Rounding::Nearest),
    ("rz", Rounding::Zero),
    ("rm", Rounding::Down),
    ("rp", Rounding::Up),
    ("approx", Rounding::Approx),
    ("full", Rounding::Full),
];

const INTEGRAL_ROUNDINGS: [(&str, Rounding); 4] = [
    ("rni", Rounding::Nearest),
    ("rzi", Rounding::Zero),
    ("rmi", Rounding::Down),
    ("rpi", Rounding::Up),
];

const PARTS: [(&str, Part); 3] = [("lo", Part::Lo), ("hi", Part::Hi), ("wide", Part::Wide)];

const CLAMPS: [(&str, bool); 2] = [("clamp", true), ("wrap", false)];

const FLOAT_CLASSES: [(&str, FloatClass); 6] = [
    ("finite", FloatClass::Finite),
    ("infinite", FloatClass::Infinite),
    ("number", FloatClass::Number),
    ("notanumber", FloatClass::NotANumber),
    ("normal", FloatClass::Normal),
    ("subnormal", FloatClass::Subnormal),
];

const PERMUTE_MODES: [(&str, PermuteMode); 6] = [
    ("f4e", PermuteMode::Forward),
    ("b4e", PermuteMode::Backward),
    ("rc8", PermuteMode::Replicate8),
    ("ecl", PermuteMode::ClampLeft),
    ("ecr", PermuteMode::ClampRight),
    ("rc16", PermuteMode::Replicate16),
];

pub(super) fn named(name: &str, modifiers: &mut Modifiers) -> Option<Operation> {
    let ty = modifiers.ty()?;
    let integral = if name == "cvt" {
        modifiers.choice(&INTEGRAL_ROUNDINGS)
    } else {
        None
    };
    let opcode = match name {
        "cvt" => Opcode::Cvt {
            from: modifiers.ty()?,
            integral: integral.is_some(),
        },
        "add" | "addc" | "sub" | "subc" | "mul" | "mad" | "madc" => {
            arithmetic(name, ty, modifiers)?
        }
        _ => plain(name).or_else(|| with_modifiers(name, ty, modifiers))?,
    };
    Some(Operation {
        opcode,
        ty,
        rounding: integral
            .or_else(|| modifiers.choice(&ROUNDINGS))
            .unwrap_or(Rounding::Nearest),
        ftz: modifiers.flag("ftz"),
        sat: modifiers.flag("sat"),
        satfinite: modifiers.flag("satfinite"),
        relu: modifiers.flag("relu"),
        keeps_nan: modifiers.flag("NaN"),
    })
}

fn plain(name: &str) -> Option<Opcode> {
    Some(match name {
        "mov" => Opcode::Mov,
        "selp" => Opcode::Selp,
        "fma" => Opcode::Fma,
        "div" => Opcode::Div,
        "rem" => Opcode::Rem,
        "abs" => Opcode::Abs,
        "neg" => Opcode::Neg,
        "min" => Opcode::Min,
        "max" => Opcode::Max,
        "sad" => Opcode::Sad,
        "copysign" => Opcode::Copysign,
        "rcp" => Opcode::Rcp,
        "sqrt" => Opcode::Sqrt,
        "rsqrt" => Opcode::Rsqrt,
        "sin" => Opcode::Sin,
        "cos" => Opcode::Cos,
        "lg2" => Opcode::Lg2,
        "ex2" => Opcode::Ex2,
        "tanh" => Opcode::Tanh,
        "and" => Opcode::And,
        "or" => Opcode::Or,
        "xor" => Opcode::Xor,
        "not" => Opcode::Not,
        "cnot" => Opcode::Cnot,
        "lop3" => Opcode::Lop3,
        "shl" => Opcode::Shl,
        "shr" => Opcode::Shr,
        "popc" => Opcode::Popc,
        "clz" => Opcode::Clz,
        "brev" => Opcode::Brev,
        "fns" => Opcode::Fns,
        "bfe" => Opcode::Bfe,
        "bfi" => Opcode::Bfi,
        _ => return None,
    })
}

fn with_modifiers(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Opcode> {
    Some(match name {
        "setp" => Opcode::Setp(comparison(modifiers)?),
        "set" => Opcode::Set(comparison(modifiers)?, modifiers.ty()?),
        "slct" => Opcode::Slct(modifiers.ty()?),
        "testp" => Opcode::Testp(modifiers.choice(&FLOAT_CLASSES)?),
        "mul24" => Opcode::Mul24(modifiers.choice(&PARTS[..2])?),
        "mad24" => Opcode::Mad24(modifiers.choice(&PARTS[..2])?),
        "shf" => Opcode::Shf {
            left: modifiers.choice(&[("l", true), ("r", false)])?,
            clamp: modifiers.choice(&CLAMPS)?,
        },
        "bfind" => Opcode::Bfind {
            shift_amount: modifiers.flag("shiftamt"),
        },
        "bmsk" => Opcode::Bmsk {
            clamp: modifiers.choice(&CLAMPS)?,
        },
        "szext" => Opcode::Szext {
            clamp: modifiers.choice(&CLAMPS)?,
        },
        "prmt" => Opcode::Prmt(
            modifiers
                .choice(&PERMUTE_MODES)
                .unwrap_or(PermuteMode::Generic),
        ),
        "dp4a" => Opcode::Dp4a(modifiers.ty()?),
        "dp2a" => Opcode::Dp2a(modifiers.choice(&PARTS[..2])?, modifiers.ty()?),
        _ => Opcode::Video(video(name, ty, modifiers)?),
    })
}

fn arithmetic(name: &str, ty: Type, modifiers: &mut Modifiers) -> Option<Opcode> {
    let carry = Carry {
        reads: name.ends_with('c'),
        writes: modifiers.flag("cc"),
    };
    Some(
        match (name.trim_end_matches('c'), carry.reads || carry.writes) {
            ("add", false) => Opcode::Add,
            ("sub", false) => Opcode::Sub,
            ("mul", false) if ty.is_float() => Opcode::Mul(Part::Lo),
            ("mad", false) if ty.is_float() => Opcode::Fma,
            ("mul", false) => Opcode::Mul(modifiers.choice(&PARTS)?),
            ("mad", false) => Opcode::Mad(modifiers.choice(&PARTS)?),
            ("add", true) => Opcode::AddCarry(carry),
            ("sub", true) => Opcode::SubCarry(carry),
            ("mad", true) => Opcode::MadCarry(modifiers.choice(&PARTS[..2])?, carry),
            _ => return None,
        },
    )
}

fn comparison(modifiers: &mut Modifiers) -> Option<Comparison> {
    let combine = modifiers.choice(&[
        ("and", BoolOp::And),
        ("or", BoolOp::Or),
        ("xor", BoolOp::Xor),
    ]);
    modifiers.take(|word| {
        let outcomes = match word.trim_end_matches('u') {
            "lt" | "lo" => "<",
            "le" | "ls" => "<=",
            "eq" => "=",
            "ne" => "<>",
            "ge" | "hs" => ">=",
            "gt" | "hi" => ">",
            "num" => "<=>",
            "nan" => "",
            _ => return None,
        };
        Some(Comparison {
            less: outcomes.contains('<'),
            equal: outcomes.contains('='),
            greater: outcomes.contains('>'),
            unordered: word.ends_with('u') || word == "nan",
            combine,
        })
    })
}

/// `vadd4.dtype.atype.btype` and its kin, or `vset4.atype.btype.cmp`.
fn video(name: &str, first_type: Type, modifiers: &mut Modifiers) -> Option<Video> {
    let (stem, parts) = [('2', 2), ('4', 4)]
        .into_iter()
        .find_map(|(digit, parts)| Some((name.strip_suffix(digit)?, parts)))?;
    let op = match stem {
        "vadd" => VideoOp::Add,
        "vsub" => VideoOp::Sub,
        "vavrg" => VideoOp::Average,
        "vabsdiff" => VideoOp::AbsDiff,
        "vmin" => VideoOp::Min,
        "vmax" => VideoOp::Max,
        "vset" => VideoOp::Set(comparison(modifiers)?),
        _ => return None,
    };
    let a_type = if stem == "vset" {
        first_type
    } else {
        modifiers.ty()?
    };
    let signed = [a_type.is_signed(), modifiers.ty()?.is_signed()];
    Some(Video {
        op,
        parts,
        signed,
        accumulate: modifiers.flag("add"),
    })
}
