//! Every parser of ours, on sound samples with a few edits. The seed is fixed; the part `fuzz`
//! sets another, and more cases.

mod documents;
mod requests;
mod words;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{FileFailurePersistence, RngSeed};

/// What parsers trip over: delimiters, ends of ranges, and characters of several bytes.
const SPLINTERS: &[&str] = &[
    "",
    " ",
    "\t",
    "\n",
    "\r\n",
    "\0",
    "\"",
    "'",
    "\\",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    ",",
    ":",
    ".",
    "/",
    "-",
    "+",
    "=",
    "!",
    "*",
    "&",
    "#",
    "?",
    "@",
    "~",
    "%",
    "%ff",
    "é",
    "İ",
    "\u{feff}",
    "🦀",
    "0",
    "-1",
    "1.5",
    "1e400",
    "65536",
    "4294967296",
    "9223372036854775807",
    "null",
    "true",
    "18446744073709551615",
    "{}",
    "[]",
    "99years",
    "ns",
];

fn number(variable: &str) -> Option<u32> {
    std::env::var(variable).ok().map(|text| text.parse().unwrap())
}

/// `cases` is how many CI tries.
fn config(cases: u32) -> ProptestConfig {
    let kept = FileFailurePersistence::Direct("tests/system/properties/regressions.txt");
    ProptestConfig {
        cases: cases * number("PYRITE_TEST_EFFORT").unwrap_or(1),
        rng_seed: RngSeed::Fixed(number("PYRITE_TEST_SEED").unwrap_or(0).into()),
        failure_persistence: Some(Box::new(kept)),
        ..ProptestConfig::default()
    }
}

/// Cuts a text into words and single other characters. Edits of whole pieces more often still parse.
fn pieces(text: &str) -> Vec<&str> {
    let runs = text.split_inclusive(|c: char| !c.is_alphanumeric());
    let split =
        |run| str::split_at(run, str::trim_end_matches(run, |c| !char::is_alphanumeric(c)).len());
    runs.flat_map(|run| <[&str; 2]>::from(split(run))).filter(|it| !it.is_empty()).collect()
}

/// One of the samples, with a few pieces replaced by splinters or by others of its own.
fn edited(samples: impl IntoIterator<Item = impl Into<String>>) -> impl Strategy<Value = String> {
    let samples: Vec<String> = samples.into_iter().map(Into::into).collect();
    let other = prop_oneof![select(SPLINTERS).prop_map(Ok), any::<Index>().prop_map(Err)];
    let edits = prop::collection::vec((any::<Index>(), 0..3_usize, other), 0..4);
    (select(samples), edits).prop_map(|(sample, edits)| {
        let original = pieces(&sample);
        let mut text = original.clone();
        for (place, removed, other) in edits {
            let start = place.index(text.len() + 1);
            let other = other.unwrap_or_else(|own: Index| *own.get(&original));
            text.splice(start..text.len().min(start + removed), [other]);
        }
        text.concat()
    })
}
