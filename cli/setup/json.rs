//! Editing a JSON config while keeping its comments, order and indentation.

use forewarn_core::files::line_end;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{
    CstComment, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode,
};

fn options(allow_comments: bool, allow_trailing_commas: bool) -> ParseOptions {
    ParseOptions {
        allow_comments,
        allow_trailing_commas,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// Why a reader of plain JSON, or of JSON with comments, would reject `text`.
pub fn objection(text: &str, allows_comments: bool) -> Option<String> {
    CstRootNode::parse(text, &options(allows_comments, false)).err().map(|error| error.to_string())
}

/// The value of a config, for reading.
pub fn read(text: &str) -> Option<serde_json::Value> {
    CstRootNode::parse(text, &options(true, true)).ok()?.to_serde_value()
}

pub struct Document {
    root: CstRootNode,
    pub top: CstObject,
}

impl Document {
    /// An empty text becomes an empty object.
    pub fn parse(text: &str) -> Result<Self, String> {
        let fresh = text.trim().is_empty().then(|| format!("{{}}{}", line_end(text.as_bytes())));
        let root = CstRootNode::parse(fresh.as_deref().unwrap_or(text), &options(true, true))
            .map_err(|error| format!("it is not valid JSON: {error}"))?;
        let top = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
        Ok(Self { root, top })
    }

    pub fn text(&self) -> String {
        self.root.to_string()
    }

    fn comments(&self) -> Vec<CstComment> {
        self.root.children().iter().flat_map(comments_in).collect()
    }
}

/// `text` after `remove`, which says whether it took anything out. If only settings named in
/// `leftovers` remain, that is nothing.
pub fn without(
    text: &str,
    leftovers: &[String],
    remove: impl Fn(&CstObject) -> Result<bool, String>,
) -> Result<String, String> {
    let mut document = Document::parse(text)?;
    let comments = document.comments();
    if !remove(&document.top)? {
        return Ok(text.to_owned());
    }
    // The parser drops the comments on a removed value's line, so move those away and start again.
    if document.comments().len() < comments.len() {
        let (spread, end) = (Document::parse(text)?, line_end(text.as_bytes()));
        let lost = spread
            .comments()
            .into_iter()
            .zip(&comments)
            .filter(|(_, old)| old.root_node().is_none());
        lost.for_each(|(one, _)| one.set_raw_value(format!("{end}{}{end}", one.raw_value())));
        document = Document::parse(&spread.text())?;
        remove(&document.top)?;
    }
    let is_leftover = |one: &CstObjectProp| {
        let is_scalar = one.value().is_some_and(|value| value.children().is_empty());
        is_scalar && one.decoded_name().is_some_and(|name| leftovers.contains(&name))
    };
    let is_blank =
        document.comments().is_empty() && document.top.properties().iter().all(is_leftover);
    Ok(if is_blank { String::new() } else { document.text() })
}

fn comments_in(node: &CstNode) -> Vec<CstComment> {
    let below = || node.children().iter().flat_map(comments_in).collect();
    node.as_comment().map_or_else(below, |comment| vec![comment])
}

/// Removes a property whose object or list holds nothing, not even a comment.
pub fn remove_if_hollow(property: CstObjectProp) {
    let is_empty = |value: CstNode| value.children_exclude_trivia_and_tokens().is_empty();
    if property.value().is_some_and(is_empty) && comments_in(&property.clone().into()).is_empty() {
        property.remove();
    }
}

/// The property `name`. Two of them are refused, since readers differ on which one counts.
pub fn property(object: &CstObject, name: &str) -> Result<Option<CstObjectProp>, String> {
    let mut named = object.properties();
    named.retain(|one| one.decoded_name().as_deref() == Some(name));
    if named.len() > 1 { Err(format!("it has the key \"{name}\" twice")) } else { Ok(named.pop()) }
}

/// The object under `name`, added if need be.
pub fn object_at(object: &CstObject, name: &str) -> Result<CstObject, String> {
    property(object, name)?;
    object.object_value_or_create(name).ok_or_else(|| format!("its \"{name}\" is not an object"))
}

/// A copy of `node` to insert elsewhere, with each string passed through `reword` with its key.
pub fn copy(node: &CstNode, key: &str, reword: &dyn Fn(&str, &str) -> String) -> CstInputValue {
    if let Some(object) = node.as_object() {
        let copied = entries(&object).map(|(key, value)| (key.clone(), copy(&value, &key, reword)));
        return CstInputValue::Object(copied.collect());
    }
    if let Some(list) = node.as_array() {
        let copied = list.elements().into_iter().map(|one| copy(&one, key, reword));
        return CstInputValue::Array(copied.collect());
    }
    match node.to_serde_value() {
        Some(serde_json::Value::String(text)) => CstInputValue::String(reword(key, &text)),
        Some(serde_json::Value::Bool(value)) => CstInputValue::Bool(value),
        Some(serde_json::Value::Number(number)) => CstInputValue::Number(number.to_string()),
        _ => CstInputValue::Null,
    }
}

pub fn entries(object: &CstObject) -> impl Iterator<Item = (String, CstNode)> + use<> {
    object.properties().into_iter().filter_map(|one| Some((one.decoded_name()?, one.value()?)))
}

pub fn string(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

/// What `input` means, whatever the order of its keys.
pub fn value_of(input: &CstInputValue) -> Option<serde_json::Value> {
    let root = CstRootNode::parse("", &options(false, false)).ok()?;
    root.set_value(input.clone());
    root.to_serde_value()
}
