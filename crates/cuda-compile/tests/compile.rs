//! Compiling: headers, diagnostics, the cache, and what an `#include` can reach.

use std::fs;
use std::path::Path;

use cuda_compile::CompilerChoice::Auto;
use cuda_compile::{Folder, Source, Target, compile};
use diagnostic::{Diagnostic, Error};

const TARGETS: [Target; 3] = [Target::Debug(90), Target::Optimized(90), Target::Card(90)];

fn errors(source: &Source) -> Vec<Diagnostic> {
    match compile(Auto, source, Target::Card(90)) {
        Err(Error::Compile(diagnostics)) => diagnostics,
        other => panic!("expected a compile error, got {other:?}"),
    }
}

/// Writes `files` under `root`, and gathers the first as part of a submission in `root/kernels`.
fn submission(root: &Path, files: &[(&str, &str)]) -> Source {
    for (name, text) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Source::gather(&root.join(files[0].0), &Folder(root.join("kernels"))).unwrap()
}

#[test]
fn the_usual_headers_and_their_names_are_there() {
    let text = r#"
        #include <algorithm>
        #include <cmath>
        #include <cuda_runtime.h>
        #include <float.h>
        #include <limits>
        #include <stdint.h>
        #include "stdio.h"
        using namespace std;
        typedef unsigned int uint;
        static_assert(sizeof(int64_t) == 8 && sizeof(uintptr_t) == 8 && UINT32_MAX + 1 == 0);
        __device__ float far = INFINITY;
        __global__ void k(float* a, uint32_t* b) {
            a[0] = std::min(FLT_MAX, a[1]) + max(a[2], 1.f) + std::sqrt(a[3]) + M_PI + far + NAN;
            b[0] = std::clamp(b[1], 1u, 5u) + numeric_limits<int>::max() + offsetof(float2, y);
            std::swap(b[1], b[2]);
            printf("%d", INT_MIN);
        }"#;
    for target in TARGETS {
        let compiled = compile(Auto, &Source::from_text("k.cu", text), target).unwrap();
        assert_eq!(compiled.warnings, []);
        assert_eq!(
            compiled.cubin.is_empty(),
            !matches!(target, Target::Card(_))
        );
    }
}

#[test]
fn errors_and_warnings_point_into_the_authors_own_files() {
    let root = tempfile::tempdir().unwrap();
    let main = "#include \"../my helpers/é.h\"\n__global__ void k() {\n\tint unused;\n}\n";
    let header = "\n    __device__ int f() { return b; }\n";
    let source = submission(
        root.path(),
        &[("kernels/a/k.cu", main), ("kernels/my helpers/é.h", header)],
    );

    let [error, warning] = &errors(&source)[..] else {
        panic!("{:?}", errors(&source))
    };
    assert_eq!(error.message, "identifier \"b\" is undefined");
    let place = &error.places[0];
    assert!(
        Path::new(&place.file).ends_with("kernels/my helpers/é.h"),
        "{place:?}"
    );
    assert_eq!((place.line, place.column), (2, place.text.find("b;")));
    assert!(!warning.is_error());
    assert_eq!(
        (warning.places[0].line, &*warning.places[0].text),
        (3, "\tint unused;")
    );
}

#[test]
fn the_assemblers_errors_are_reported_too() {
    let text = "__global__ void k(int* a) { __shared__ int s[99999]; s[a[0]] = 1; __syncthreads(); a[1] = s[a[2]]; }";
    assert!(
        errors(&Source::from_text("k.cu", text))[0]
            .message
            .contains("too much shared data")
    );
}

#[test]
fn editing_a_header_changes_the_program() {
    let root = tempfile::tempdir().unwrap();
    let main = "#include \"n.h\"\n__global__ void k(int* a) { *a = N; }";
    for n in ["12345", "54321", "12345"] {
        let header = format!("#define N {n}");
        let source = submission(
            root.path(),
            &[("kernels/k.cu", main), ("kernels/n.h", &header)],
        );
        assert!(
            compile(Auto, &source, Target::Optimized(90))
                .unwrap()
                .ptx
                .contains(n)
        );
    }
}

#[test]
fn no_include_reaches_a_solution_or_leaves_the_submission() {
    let root = tempfile::tempdir().unwrap();
    let outside = root.path().join("outside.h").display().to_string();
    let compiles = |include: &str| {
        let main = format!("{include}\n__global__ void k(int* a) {{ *a = SECRET; }}");
        let headers = ["outside.h", "kernels/solutions/tuned.h", "kernels/own.h"];
        let mut files = vec![("kernels/k.cu", &*main)];
        files.extend(headers.map(|name| (name, "#define SECRET 1")));
        compile(
            Auto,
            &submission(root.path(), &files),
            Target::Optimized(90),
        )
        .is_ok()
    };
    assert!(compiles("#include \"own.h\""));
    for include in [
        "#include \"../outside.h\"".to_owned(),
        "#include \"solutions/tuned.h\"".to_owned(),
        format!("#include <{outside}>"),
        format!("#define P \"{outside}\"\n#include P"),
        format!("%:include \"{outside}\""),
        format!("#/*\n*/include \"{outside}\""),
        format!("#inc\\\nlude \"{outside}\""),
        format!("#inc\\\\\n\nlude \"{outside}\""),
        format!("/* #include <math.h> */ #include \"{outside}\""),
        format!("#include_next \"{outside}\""),
    ] {
        assert!(!compiles(&include), "{include}");
    }
}

#[test]
fn a_missing_header_is_named_on_its_line_unless_it_is_left_out() {
    let text = "// #include \"old.h\"\n#if 0\n#include <gone.h>\n#endif\n#include \"new.h\"\n";
    let errors = errors(&Source::from_text("k.cu", text));
    assert_eq!(errors[0].message, "cannot use new.h: there is no such file");
    assert_eq!((errors.len(), errors[0].places[0].line), (1, 5));
}

#[test]
fn a_prebuilt_program_serves_every_device_without_its_source() {
    let source = Source::from_text("k.cu", "__global__ void k(int* a) { *a = 40 + 2; }");
    let text = cuda_compile::prebuild(Auto, &source, &[]).unwrap();
    assert!(!text.contains("40 + 2"));

    let prebuilt = Source::prebuilt(Path::new("k.cu"), &text).unwrap();
    let built = |source, target| compile(Auto, source, target).unwrap();
    assert_eq!(
        built(&prebuilt, Target::Debug(90)).ptx,
        built(&source, Target::Debug(90)).ptx
    );
    assert_eq!(
        built(&prebuilt, Target::Card(89)).cubin,
        built(&source, Target::Card(86)).cubin
    );
    assert!(compile(Auto, &prebuilt, Target::Card(110)).is_err());
    assert!(Source::prebuilt(Path::new("k.cu"), &text[..100]).is_err());
}
