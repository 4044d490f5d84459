//! Whether a program is still computing. On a busy machine, silence alone does not show that.

use std::fs::{read_dir, read_to_string};

/// Whether any thread of this process, or of one below it, wants a processor or a disk. It is
/// false where there is no `/proc`.
pub fn is_computing(process: &str) -> bool {
    let threads = read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    threads.map(|thread| thread.path()).any(|thread| {
        let read = |file| read_to_string(thread.join(file)).unwrap_or_default();
        // The state follows the name, which may hold anything.
        read("stat").rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with(['R', 'D']))
            || read("children").split_whitespace().any(is_computing)
    })
}
