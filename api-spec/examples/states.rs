//! Prints the diagrams of docs/states.md.

fn main() {
    print!("{}", pyrite_api_spec::state_diagrams());
}
