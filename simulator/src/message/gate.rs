//! What a body must pass before it is parsed, which takes many times its size.

use http::StatusCode;

use crate::refusal::{Origin, Refusable, Refusal};

/// Ironic's limits on a JSON body, by the end of the path.
const MOST_MIB: [(&str, usize); 3] =
    [("states/provision", 64), ("continue_inspection", 16), ("", 1)];
const MOST_LEVELS: usize = 25;
/// Our own limit. An inventory of a large server has a few thousand.
const MOST_VALUES: usize = 200_000;
const MOST_ARGUMENTS: usize = 10_000;

/// The bytes of JSON that are not inside a string. It need not be well-formed.
fn outside_strings(json: &[u8]) -> impl Iterator<Item = u8> {
    let (mut bytes, mut in_string) = (json.iter(), false);
    std::iter::from_fn(move || {
        loop {
            match (*bytes.next()?, in_string) {
                (b'\\', true) => _ = bytes.next(),
                (b'"', _) => in_string = !in_string,
                (byte, false) => return Some(byte),
                (_, true) => {}
            }
        }
    })
}

/// How deeply JSON is nested.
pub fn depth(json: &[u8]) -> usize {
    let levels = outside_strings(json).scan(0_usize, |level, byte| {
        match byte {
            b'{' | b'[' => *level += 1,
            b'}' | b']' => *level = level.saturating_sub(1),
            _ => {}
        }
        Some(*level)
    });
    levels.max().unwrap_or(0)
}

fn refusal(status: StatusCode, sentence: String) -> Refusal {
    Refusal { status, sentence, origin: Origin::Gate }
}

/// Holds for a body of any type, since each is tried as JSON.
pub fn check_size(path: &str, body: &[u8]) -> Refusable {
    let too_large = |sentence| Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, sentence));
    let limit = MOST_MIB.iter().find(|(end, _)| path.trim_end_matches('/').ends_with(end));
    let most = limit.map_or(1, |(_, most)| *most);
    if body.len() > most << 20 {
        return too_large(format!("The body is larger than {most} MiB."));
    }
    let values = || outside_strings(body).filter(|byte| b"{[,".contains(byte));
    if body.len() > MOST_VALUES && values().nth(MOST_VALUES).is_some() {
        return too_large(format!("The body has over {MOST_VALUES} values."));
    }
    Ok(())
}

/// Refuses a JSON body that Ironic does not even parse.
pub fn check_json(json: &[u8]) -> Refusable {
    if depth(json) > MOST_LEVELS {
        let sentence = format!("The body is over {MOST_LEVELS} levels deep.");
        return Err(refusal(StatusCode::BAD_REQUEST, sentence));
    }
    check_utf8(json)
}

/// Our JSON parser would take what follows this key for more JSON, past every other limit.
pub fn check_reserved(json: &[u8]) -> Result<(), String> {
    const RESERVED: &str = "$serde_json::private::RawValue";
    #[expect(clippy::expect_used, reason = "the pattern is fixed, and a test compiles it")]
    static SPELLINGS: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
        let either = |c: char| format!(r"(?:\x{0:02x}|\\u(?i:00{0:02x}))", u32::from(c));
        regex::bytes::Regex::new(&RESERVED.chars().map(either).collect::<String>())
            .expect("it is valid")
    });
    match json.iter().any(|byte| b"$\\".contains(byte)) && SPELLINGS.is_match(json) {
        true => Err(format!("pyrite cannot store the text {RESERVED}")),
        false => Ok(()),
    }
}

pub fn check_utf8(text: &[u8]) -> Refusable {
    let refusal = |_| Refusal::unrouted(StatusCode::BAD_REQUEST, "The request is not in UTF-8.");
    str::from_utf8(text).map(drop).map_err(refusal)
}

/// Refuses a form that would take many times its size once it is split.
pub fn check_pairs(form: &[u8]) -> Refusable {
    match form.iter().filter(|&&byte| byte == b'&').nth(MOST_ARGUMENTS) {
        Some(_) => {
            let sentence = format!("The form has over {MOST_ARGUMENTS} arguments.");
            Err(refusal(StatusCode::PAYLOAD_TOO_LARGE, sentence))
        }
        None => Ok(()),
    }
}
