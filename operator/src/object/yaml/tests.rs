//! Each value is what sigs.k8s.io/yaml v1.6.0 gives for that text, except that an integer of 64
//! bits stays exact, where Go goes on to round it to a float.

use serde_json::{Value, json};

use super::mapping;

#[test]
fn a_scalar_has_the_type_that_go_gives_it() {
    let cases = [
        (json!(true), "y Y yes Yes YES on On ON true True TRUE"),
        (json!(false), "n N no No NO off Off OFF false False FALSE"),
        (json!(null), "~ null Null NULL"),
        (json!(420), "420 +420 0644 0o644 0O644 0x1a4 0X1A4 0b110100100 4_2_0 420_ 0_644"),
        (json!(420), "420.0 420. 4.2e2 42E+1 0420.0 .42e3"),
        (json!(-8), "-8 -010 -08 -0x8 -0b1000"),
        (json!(0), "0 00 -0 0.0 1e-999"),
        (json!(0.25), "0.25 .25 +.25 0.2_5 .2_5 25e-2"),
        (json!(u64::MAX), "18446744073709551615 0xffffffffffffffff"),
        (json!(i64::MIN), "-9223372036854775808"),
        (json!(1e30), "1000000000000000000000000000000 1e30"),
    ];
    for (value, spellings) in cases {
        for text in spellings.split(' ') {
            assert_eq!(mapping(&format!("a: {text}")).unwrap()["a"], value, "{text}");
        }
    }
}

#[test]
fn what_only_looks_like_another_type_stays_a_string() {
    let texts = "12e3456 7E12345 yEs tRUE nULL 1:30 52:54:00:12:34:56 10.0.0.1 2001-12-14 \
        2001-12-14T21:59:43.10-05:00 _1 ._5 0x 0x+1 0b2 0x1p3 0x1ffffffffffffffff 1e inf -inf \
        +nan .iNf -.nan --1 << = é";
    for text in texts.split(' ') {
        assert_eq!(mapping(&format!("a: {text}")).unwrap()["a"], text);
    }
}

#[test]
fn a_document_reads_as_in_go() {
    let cases = [
        ("", json!({})),
        ("# nothing\n", json!({})),
        ("null", json!({})),
        ("a:\nb: ''", json!({"a": null, "b": ""})),
        ("\u{feff}a: 1\r\nb: x\r\n", json!({"a": 1, "b": "x"})),
        ("{\n\t\"a\": [1, \"010\"],\n\t\"b\":{}\n}", json!({"a": [1, "010"], "b": {}})),
        ("a: 'yes'\nb: |\n  1\nc: |\n  2", json!({"a": "yes", "b": "1\n", "c": "2"})),
        ("a: !!str 1\nb: !!int '0x10'\nc: !own 1", json!({"a": "1", "b": 16, "c": "1"})),
        ("a: !!binary aGk=\nb: !!float 1", json!({"a": "hi", "b": 1})),
        ("a: 1\n---\n", json!({"a": 1})),
        ("---\na: 1\n---\nb: [\n", json!({"a": 1})),
        ("a: {b: 1}\na: {c: 2}", json!({"a": {"c": 2}})),
        ("010: a\non: b\n1.10: c\n'n': d", json!({"8": "a", "true": "b", "1.1": "c", "n": "d"})),
        ("a: &x [1]\nb: *x", json!({"a": [1], "b": [1]})),
        ("a: 1\n<<: {a: 2, b: 2}\nb: 3", json!({"a": 2, "b": 3})),
        ("x: &x {a: 1}\n<<: [*x, {a: 2, b: 2}]", json!({"x": {"a": 1}, "a": 1, "b": 2})),
        ("'<<': {a: 1}", json!({"<<": {"a": 1}})),
    ];
    for (text, value) in cases {
        assert_eq!(mapping(text).map(Value::from), Ok(value), "{text}");
    }
}

#[test]
fn an_error_names_the_cause_and_quotes_nothing() {
    let cases = [
        ("hunter2", "a single value"),
        ("- hunter2", "a list"),
        ("a: 1\nb: [hunter2\n", "unclosed bracket '[' (line 2)"),
        ("a: @hunter2", "unexpected character (line 1)"),
        ("a: *hunter2", "unknown anchor"),
        ("a: &hunter2 [*hunter2]", "its own anchor"),
        ("a: 1\nhunter2: -.inf\nb: 1", "infinity or a NaN, which JSON cannot hold (line 2)"),
        ("hunter2: .NaN", "infinity or a NaN"),
        ("~: hunter2", "a key that is null"),
        ("[hunter2]: 1", "a key that is null, a list"),
        ("1e10: hunter2", "needs quotes"),
        ("<<: hunter2", "`<<`"),
        ("<<: [[hunter2]]", "`<<`"),
        ("a: !!int hunter2", "its tag"),
        ("a: !!binary hunter2", "base64"),
        ("a: !!binary /w==", "UTF-8"),
    ];
    for (text, cause) in cases {
        let error = mapping(text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
        assert!(!error.contains("hunter2") && !error.contains('@'), "{error}");
    }
}

#[test]
fn a_small_text_cannot_fill_the_stack_or_the_memory() {
    let chain = |links: usize, copies: usize| {
        let link = |at| format!("k{at}: &a{} [{}]\n", at + 1, format!("*a{at},").repeat(copies));
        format!("k: &a0 x\n{}", (0..links).map(link).collect::<String>())
    };
    let nested = format!("a:\n{}x", "- ".repeat(100));
    for (text, cause) in [(nested, "deep"), (chain(100, 1), "deep"), (chain(12, 9), "expand")] {
        assert!(mapping(&text).unwrap_err().contains(cause), "{cause}");
    }
    assert!(mapping(&chain(4, 9)).is_ok());
}
