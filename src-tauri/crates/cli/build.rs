#[path = "../../pack_relocations.rs"]
mod pack_relocations;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    pack_relocations::where_possible();
}
