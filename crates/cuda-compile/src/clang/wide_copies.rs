//! Makes each copy of a `float4`, or of anything else as large and as aligned, one load and one store.
//!
//! Clang copies a struct with `memcpy`, which it later splits into accesses of eight bytes. Those
//! would pass at an address where a card's single access faults, and would count twice.

const START: &str = "  call void @llvm.memcpy.p0.p0.i64(ptr align 16 ";
const BETWEEN: &str = ", ptr align 16 ";
const END: &str = ", i64 16, i1 false)";

/// Rewrites the text of unoptimised LLVM IR. Whatever it does not recognise stays as it is.
pub(super) fn join(ir: &str) -> String {
    let lines = ir.lines().enumerate();
    lines
        .map(|(number, line)| joined(line, number).unwrap_or_else(|| format!("{line}\n")))
        .collect()
}

fn joined(line: &str, number: usize) -> Option<String> {
    let (pointers, rest) = line.strip_prefix(START)?.split_once(END)?;
    let (to, from) = pointers.split_once(BETWEEN)?;
    let place = rest.split(',').find(|note| note.starts_with(" !dbg "));
    let place = place.map(|note| format!(",{note}")).unwrap_or_default();
    Some(format!(
        "  %wide.copy.{number} = load <4 x i32>, ptr {from}, align 16{place}\n  \
         store <4 x i32> %wide.copy.{number}, ptr {to}, align 16{place}\n"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_aligned_copies_are_joined() {
        let copy = format!("{START}%to{BETWEEN}%from{END}, !dbg !7, !tbaa.struct !8\n");
        assert_eq!(
            join(&copy),
            "  %wide.copy.0 = load <4 x i32>, ptr %from, align 16, !dbg !7\n  \
             store <4 x i32> %wide.copy.0, ptr %to, align 16, !dbg !7\n"
        );
        for other in [
            copy.replace("i64 16", "i64 32"),
            copy.replace("16 %from", "4 %from"),
        ] {
            assert_eq!(join(&other), other);
        }
    }
}
