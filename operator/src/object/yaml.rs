//! YAML in a Secret, read as Go's sigs.k8s.io/yaml reads it, since Go programs write it.
//!
//! serde-saphyr's parser does the syntax. Its options cannot give Go's types: under each of them
//! the serial number `7E12345` is an error or infinity, where Go has a string.

mod scalar;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use pyrite_api_spec::wire::Properties;
use serde_json::Value;
use serde_saphyr::granit_parser::{self, ErrorKind, Event, Parser, ScanError, StrInput};

use self::scalar::Scalar;

/// Well within what a JSON parser takes once this is wrapped in a request.
const DEEPEST: usize = 64;
/// In bytes, roughly. Aliases of aliases could otherwise fill the memory.
const MOST_COPIED: usize = 16 << 20;

/// The mapping in the first document. An error follows "the Secret ", and quotes none of it.
pub fn mapping(text: &str) -> Result<Properties, String> {
    // Go's parser descends from libyaml, and has these habits of it.
    let options = granit_parser::options! {
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
    };
    let events = Parser::new_from_str_with_options(text, options);
    let mut reader = Reader { events, line: 1, anchors: BTreeMap::new(), copied: 0 };
    let root = reader.node(0).and_then(|root| root.map_or(Ok(Value::Null), Node::into_value));
    match root.map_err(|fault| format!("{fault} (line {})", reader.line))? {
        Value::Object(mapping) => Ok(mapping),
        Value::Null => Ok(Properties::new()),
        Value::Array(_) => Err("holds a list, not a YAML or JSON mapping".into()),
        _ => Err("holds a single value, not a YAML or JSON mapping".into()),
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("is not valid YAML or JSON: {0}")]
    Syntax(String),
    #[error("is nested more than {DEEPEST} deep")]
    TooDeep,
    #[error("has aliases that expand too far")]
    TooLarge,
    #[error("has an alias within its own anchor")]
    Cycle,
    #[error("has a `<<` whose value is not a mapping or a list of mappings")]
    Merge,
    #[error("has a key that is null, a list or a mapping")]
    Key,
    #[error("has a key that is a very large or very small number, and needs quotes")]
    NumericKey,
    #[error("has an infinity or a NaN, which JSON cannot hold")]
    NotFinite,
    #[error("has a value that does not fit its tag")]
    Tag,
    #[error("has a `!!binary` value that is not UTF-8 text in base64")]
    Binary,
}

#[derive(Clone)]
enum Node {
    Scalar(Scalar),
    Collection(Value),
}

impl Node {
    fn into_value(self) -> Result<Value, Fault> {
        match self {
            Self::Scalar(scalar) => scalar.into_value(),
            Self::Collection(value) => Ok(value),
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    line: usize,
    anchors: BTreeMap<usize, Node>,
    copied: usize,
}

impl Reader<'_> {
    /// `None` at the end of a collection, or of the text.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Fault> {
        if depth > DEEPEST {
            return Err(Fault::TooDeep);
        }
        let (node, anchor) = loop {
            let Some(next) = self.events.next() else { return Ok(None) };
            let (event, span) = next.map_err(|error| self.syntax(&error))?;
            self.line = span.start.line();
            match event {
                Event::Scalar { value, style, anchor_id, tag, .. } => {
                    break (Node::Scalar(Scalar::read(&value, style, tag.as_deref())?), anchor_id);
                }
                Event::SequenceStart { anchor_id, .. } => break (self.list(depth)?, anchor_id),
                Event::MappingStart { anchor_id, .. } => break (self.mapping(depth)?, anchor_id),
                Event::Alias { anchor_id, .. } => {
                    let node = self.anchors.get(&anchor_id).ok_or(Fault::Cycle)?.clone();
                    return self.count_copy(&node, depth).map(|()| Some(node));
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(None),
                _ => {}
            }
        };
        // The parser numbers anchors from 1.
        if anchor != 0 {
            self.count_copy(&node, depth)?;
            self.anchors.insert(anchor, node.clone());
        }
        Ok(Some(node))
    }

    fn list(&mut self, depth: usize) -> Result<Node, Fault> {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth + 1)? {
            items.push(item.into_value()?);
        }
        Ok(Node::Collection(items.into()))
    }

    /// A later entry replaces an earlier one, even if it comes from a merge.
    fn mapping(&mut self, depth: usize) -> Result<Node, Fault> {
        let mut entries = Properties::new();
        while let Some(key) = self.node(depth + 1)? {
            let key = match key {
                Node::Scalar(Scalar::Merge) => None,
                Node::Scalar(key) => Some(key.into_key()?),
                Node::Collection(_) => return Err(Fault::Key),
            };
            let value = self.node(depth + 1)?.map_or(Ok(Value::Null), Node::into_value)?;
            match key {
                Some(key) => entries.extend([(key, value)]),
                None => merge(&mut entries, value)?,
            }
        }
        Ok(Node::Collection(entries.into()))
    }

    fn count_copy(&mut self, node: &Node, depth: usize) -> Result<(), Fault> {
        self.copied += match node {
            Node::Scalar(Scalar::Json(value)) | Node::Collection(value) => weight(value, depth)?,
            Node::Scalar(_) => size_of::<Value>(),
        };
        if self.copied > MOST_COPIED { Err(Fault::TooLarge) } else { Ok(()) }
    }

    fn syntax(&mut self, error: &ScanError) -> Fault {
        self.line = error.marker().line();
        Fault::Syntax(match error.kind() {
            // The only message that quotes more of the text than a bracket.
            ErrorKind::UnexpectedCharacter { .. } => "unexpected character".into(),
            kind => kind.to_string(),
        })
    }
}

/// Among several sources, the first wins.
fn merge(entries: &mut Properties, sources: Value) -> Result<(), Fault> {
    let sources = if let Value::Array(sources) = sources { sources } else { vec![sources] };
    for source in sources.into_iter().rev() {
        let Value::Object(source) = source else { return Err(Fault::Merge) };
        entries.extend(source);
    }
    Ok(())
}

/// The memory that a copy takes. An alias can also make a value deeper than the text is.
fn weight(value: &Value, depth: usize) -> Result<usize, Fault> {
    let inner = match value {
        _ if depth > DEEPEST => Err(Fault::TooDeep),
        Value::String(text) => Ok(text.len()),
        Value::Array(items) => items.iter().map(|item| weight(item, depth + 1)).sum(),
        Value::Object(entries) => {
            entries.iter().map(|(key, value)| Ok(key.len() + weight(value, depth + 1)?)).sum()
        }
        _ => Ok(0),
    };
    Ok(size_of::<Value>() + inner?)
}
