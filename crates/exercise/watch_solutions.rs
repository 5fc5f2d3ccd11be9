//! The build script of every part. A part embeds `kernels/<part>/solutions`, but cargo watches only
//! the files that it has already seen there. This has a new solution's folder noticed too.

fn main() {
    let part = env!("CARGO_PKG_NAME");
    println!("cargo::rerun-if-changed=../../kernels/{part}/solutions");
}
