//! Prints the diagrams of docs/reference/operations.md.

fn main() {
    print!("{}", pyrite_api_spec::state_diagrams());
}
