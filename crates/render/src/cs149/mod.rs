//! The renderer of a CS149 checkout, which is a class and so needs a driver.

use cpu_ref::scene::SceneName;
use exercise::{CheckoutFile, Driver};
use gpu_common::{Diagnostic, Kind};

pub(crate) const FILE: CheckoutFile = CheckoutFile {
    path: "render/cudaRenderer.cu",
    sign: Some("CudaRenderer"),
    functions: &[],
    // The course takes the mean of a process's first four frames: docs/contributor/performance.md.
    cold_start_ms: 0.06,
    driver: Some(Driver {
        text: include_str!("driver.cu"),
        skips: is_moving,
        why_skipped: "CS149's class moves a scene by its own rules, and cannot be given ours",
        excuses: is_past_the_colour_ramp,
    }),
};

/// The driver's function, which takes the arguments of `render_circles` and one more.
pub(crate) const DRAW_WITH_CLASS: &str =
    "void draw_with_class(Scene scene, float4* image, int is_output_wanted)";

/// A case of a built-in scene starts with its name: `snow-150`, `snow@300x200`, `snow-small`.
fn is_moving(case: &str) -> bool {
    use SceneName::{BouncingBalls, Fireworks, Hypnosis, Snow};
    let ends = case.match_indices(['-', '@']).map(|(end, _)| end);
    let starts = ends.chain([case.len()]).map(|end| &case[..end]);
    let scene = starts.rev().find_map(SceneName::find);
    matches!(scene, Some(BouncingBalls | Fireworks | Hypnosis | Snow))
}

/// On the very rim of a flake, the course's given shader reads one colour past its table, and gives
/// it a weight of 0. Whether any pixel lies there depends on the seed.
fn is_past_the_colour_ramp(finding: &Diagnostic) -> bool {
    finding.kind == Kind::OutOfBounds && finding.message.starts_with("read of `cuConstColorRamp[")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moving_scene_is_known_by_any_of_its_names() {
        for case in ["snow", "snow-150", "Bouncing-Balls@64", "fireworks-small"] {
            assert!(is_moving(case), "{case}");
        }
        for case in ["snowsingle-small", "snow-single", "rgb@64", "flakes"] {
            assert!(!is_moving(case), "{case}");
        }
    }
}
