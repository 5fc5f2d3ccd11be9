//! What each array problem is held against, and how fast it is meant to be.

pub(super) struct Pairing {
    pub(super) problem: &'static str,
    pub(super) case: &'static str,
    pub(super) peer: Peer,
    /// The least that must be read and written.
    pub(super) bytes: usize,
    /// Our speed over the peer's.
    pub(super) target: f64,
    pub(super) goal: Goal,
}

#[derive(Clone, Copy)]
pub(super) enum Peer {
    /// A device copy of as many bytes.
    Copy,
    /// A library of the toolkit's, and the sizes to give it.
    Toolkit(&'static str, &'static str),
    /// A library that PyTorch calls, and its job in `pytorch.py`. Its sizes are the case's.
    PyTorch(&'static str, &'static str),
}

#[derive(Clone, Copy)]
pub(super) enum Goal {
    OfPeer(f64),
    OfCopy(f64),
}

const M: usize = 1_000_000;
/// The warm-ups' two timed cases, by name and by size.
const LINE: &str = "40000000";
const LEN: usize = 40 * M;
const SQUARE: &str = "8192x8192";
const SIDE: usize = 8192;
const CUBE: &str = "4096x4096x4096";
const CUBE_SIDE: usize = 4096;

/// This problem's host function returns its count, where the library leaves it on the card.
pub(super) const RETURNS_A_COUNT: &str = "find_repeats";

pub(super) const PAIRINGS: &[Pairing] = &[
    Pairing {
        problem: "saxpy",
        case: "100000000",
        peer: Peer::Toolkit("cuBLAS", "100000000"),
        bytes: 1200 * M,
        target: 1.05,
        goal: Goal::OfCopy(1.0),
    },
    scan("1000000", M, 1.0),
    scan("10000000", 10 * M, 1.05),
    scan("20000000", 20 * M, 1.05),
    scan("40000000", 40 * M, 1.05),
    scan("400000000", 400 * M, 1.05),
    // One random digit in ten equals the next.
    Pairing {
        problem: RETURNS_A_COUNT,
        case: "40000000",
        peer: Peer::Toolkit("CUB", LINE),
        bytes: 176 * M,
        target: 1.5,
        goal: Goal::OfCopy(0.9),
    },
    level_with("CUB", "reduce", 4),
    level_with("CUB", "inclusive_scan", 8),
    level_with("Thrust", "gather", 12),
    level_with("Thrust", "scatter", 12),
    Pairing {
        case: SQUARE,
        peer: Peer::Toolkit("cuBLAS", SQUARE),
        bytes: 8 * SIDE * SIDE,
        ..level_with("cuBLAS", "transpose", 8)
    },
    streaming("vector_add", LINE, 12 * LEN),
    streaming("map", LINE, 8 * LEN),
    streaming("stencil", LINE, 8 * LEN),
    streaming("grayscale", SQUARE, 4 * SIDE * SIDE),
    streaming("blur", SQUARE, 2 * SIDE * SIDE),
    histogram("uniform", "160000000x256", 1.1),
    histogram("one-value", "160000000x1", 1.0),
    Pairing {
        target: 0.7,
        goal: Goal::OfCopy(0.9),
        ..streaming("convolution", SQUARE, 8 * SIDE * SIDE)
    },
    through_pytorch("cuDNN", "convolution"),
    matmul(CUBE, 12 * CUBE_SIDE * CUBE_SIDE),
    matmul(
        "4095x3071x2047",
        4 * (4095 * 3071 + 3071 * 2047 + 2047 * 4095),
    ),
    Pairing {
        goal: Goal::OfPeer(1.2),
        ..level_with("CUB", "sort", 8)
    },
    Pairing {
        target: 0.92,
        goal: Goal::OfCopy(0.99),
        ..streaming("softmax", SQUARE, 8 * SIDE * SIDE)
    },
    through_pytorch("PyTorch", "softmax"),
    Pairing {
        problem: "matmul_half",
        target: 0.85,
        goal: Goal::OfPeer(1.03),
        ..matmul(CUBE, 8 * CUBE_SIDE * CUBE_SIDE)
    },
    attention("FlashAttention-2", "flash_attention", 1.0),
    attention("cuDNN", "cudnn_attention", 0.85),
];

const fn through_pytorch(library: &'static str, problem: &'static str) -> Pairing {
    Pairing {
        peer: Peer::PyTorch(library, problem),
        target: 1.0,
        ..streaming(problem, SQUARE, 8 * SIDE * SIDE)
    }
}

const fn attention(library: &'static str, job: &'static str, target: f64) -> Pairing {
    Pairing {
        problem: "attention",
        case: "32x4096",
        peer: Peer::PyTorch(library, job),
        bytes: 4 * 32 * 4096 * 128 * 2,
        target,
        goal: Goal::OfPeer(1.0),
    }
}

/// The library is also told how many different values there are.
const fn histogram(case: &'static str, sizes: &'static str, target: f64) -> Pairing {
    Pairing {
        problem: "histogram",
        case,
        peer: Peer::Toolkit("CUB", sizes),
        bytes: 160 * M,
        target,
        goal: Goal::OfCopy(0.95),
    }
}

const fn matmul(case: &'static str, bytes: usize) -> Pairing {
    Pairing {
        problem: "matmul",
        case,
        peer: Peer::Toolkit("cuBLAS", case),
        bytes,
        target: 0.9,
        goal: Goal::OfPeer(1.05),
    }
}

const fn scan(case: &'static str, n: usize, target: f64) -> Pairing {
    Pairing {
        problem: "scan",
        case,
        peer: Peer::Toolkit("CUB", case),
        bytes: 8 * n,
        target,
        goal: Goal::OfCopy(0.95),
    }
}

const fn level_with(library: &'static str, problem: &'static str, bytes_each: usize) -> Pairing {
    Pairing {
        problem,
        case: LINE,
        peer: Peer::Toolkit(library, LINE),
        bytes: bytes_each * LEN,
        target: 0.95,
        goal: Goal::OfPeer(1.0),
    }
}

const fn streaming(problem: &'static str, case: &'static str, bytes: usize) -> Pairing {
    Pairing {
        problem,
        case,
        peer: Peer::Copy,
        bytes,
        target: 0.75,
        goal: Goal::OfCopy(0.95),
    }
}

#[cfg(test)]
mod tests {
    use exercise::{Exercise, TUNED};

    use super::*;

    #[test]
    fn every_pairing_names_a_case_and_a_tuned_solution() {
        let course: [&dyn Exercise; 20] = [
            &*patterns::VECTOR_ADD,
            &*patterns::MAP,
            &*patterns::GATHER,
            &*patterns::SCATTER,
            &*patterns::STENCIL,
            &*patterns::TRANSPOSE,
            &*patterns::REDUCE,
            &*patterns::INCLUSIVE_SCAN,
            &*imaging::GRAYSCALE,
            &*imaging::BLUR,
            &*counting::HISTOGRAM,
            &*counting::SORT,
            &*tensors::CONVOLUTION,
            &*tensors::MATMUL,
            &*tensors::SOFTMAX,
            &*tensors::MATMUL_HALF,
            &*tensors::ATTENTION,
            &saxpy::Saxpy,
            &scan::Scan,
            &scan::FindRepeats,
        ];
        for pairing in PAIRINGS {
            let exercise = course
                .iter()
                .find(|it| it.info().name == pairing.problem)
                .expect(pairing.problem);
            assert_eq!(exercise.require_case(pairing.case), Ok(()));
            assert!(exercise.has_solution(TUNED), "{}", pairing.problem);
        }
    }
}
