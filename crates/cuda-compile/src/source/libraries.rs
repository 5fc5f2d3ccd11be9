//! The headers of NVIDIA's that a source may include.

/// Those that stand alone.
const PLAIN: &str = "cuComplex.h cuda_bf16.h cuda_fp16.h cuda_fp8.h mma.h";

/// Those that are, or may bring in, libcu++. One that ends in a slash is a whole folder.
const WITH_LIBCUDACXX: &str = "cooperative_groups.h cooperative_groups/ cub/block/ cub/cub.cuh cub/thread/ \
    cub/util_ptx.cuh cub/util_type.cuh cub/warp/ cuda/ cuda_awbarrier.h cuda_awbarrier_primitives.h \
    cuda_pipeline.h cuda_pipeline_primitives.h";

/// What NVIDIA's headers include by a bare name, for which a user's file would be mistaken.
const INNER: &str =
    "async.h functional.h helpers.h info.h invoke.h memory.h partitioning.h reduce.h scan.h sync.h";

/// How much of NVIDIA's libraries a source needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Library {
    Plain,
    Libcudacxx,
}

impl Library {
    /// What an included name belongs to. None leads out of its folder.
    pub(crate) fn of(name: &str) -> Option<Self> {
        let is_in = |list: &str| {
            list.split_whitespace()
                .any(|known| known == name || known.ends_with('/') && name.starts_with(known))
        };
        let lists = [(PLAIN, Self::Plain), (WITH_LIBCUDACXX, Self::Libcudacxx)];
        lists
            .into_iter()
            .find_map(|(list, library)| (is_tame(name) && is_in(list)).then_some(library))
    }
}

/// Whether an included name stays inside the folders in which it is looked for.
pub(crate) fn is_tame(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_./+-".contains(&byte);
    name.bytes().all(is_plain) && !name.contains("..") && !name.starts_with('/')
}

/// Whether the compiler must know a user's file of this name by another.
pub(super) fn is_reserved(name: &str) -> bool {
    INNER.split_whitespace().any(|inner| inner == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_inside_the_libraries_are_known() {
        assert_eq!(Library::of("mma.h"), Some(Library::Plain));
        assert_eq!(Library::of("cuda/std/array"), Some(Library::Libcudacxx));
        for name in [
            "cuda/../../secret.h",
            "/cuda/atomic",
            "cuda/a b",
            "cub/device/device_scan.cuh",
            "mma.hpp",
        ] {
            assert_eq!(Library::of(name), None, "{name}");
        }
    }
}
