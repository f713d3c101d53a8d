//! These folders are compiled into the binary, and Cargo does not notice a new file by itself.

fn main() {
    for folder in ["migrations", "frontend/static", "samples"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
