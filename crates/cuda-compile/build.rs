//! `include_dir!` does not tell cargo when a file is added to a folder that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=src/native");
    println!("cargo::rerun-if-changed=src/prelude");
}
