//! The definitions of a file, by dotted name.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use tree_sitter::Node;

use crate::{Parsed, faults, walk};

/// What is nested deeper is only part of what holds it.
const MAX_LEVELS: usize = 16;

/// A function, a type, a constant or the like, with its decorators and its body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    /// Such as `Cart.total`.
    pub name: String,
    /// The same within its namespace, if it has one.
    full_name: Option<String>,
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// Its place in the text.
    pub bytes: Range<usize>,
}

impl Definition {
    /// Whether `symbol` names it, or what it belongs to.
    pub fn is_within(&self, symbol: &str) -> bool {
        names(symbol, &self.name) || self.full_name.as_ref().is_some_and(|name| names(symbol, name))
    }
}

/// Whether `symbol` names `name` or a level above it. A `*` stays within its level.
pub fn names(symbol: &str, name: &str) -> bool {
    let mut levels = name.split('.');
    symbol
        .split("::")
        .flat_map(|part| part.split('.'))
        .all(|wanted| levels.next().is_some_and(|level| fits(wanted, level)))
}

/// Whether `text` holds every word of `symbol`, as it must to define it.
pub fn may_define(text: &str, symbol: &str) -> bool {
    symbol.split(['.', ':', '*']).all(|word| text.contains(word))
}

fn fits(wanted: &str, level: &str) -> bool {
    let Some((start, others)) = wanted.split_once('*') else { return wanted == level };
    let (middle, end) = others.rsplit_once('*').unwrap_or(("", others));
    let rest = level.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let after = |rest: &'_ str, part: &str| rest.find(part).map(|at| at + part.len());
    rest.is_some_and(|rest| {
        middle
            .split('*')
            .try_fold(0, |from, part| Some(from + after(&rest[from..], part)?))
            .is_some()
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Definition,
    Variable,
    Binding,
    Namespace,
}

impl Parsed {
    /// In the order written, each before what is nested in it.
    pub fn definitions(&self) -> Vec<Definition> {
        let language = *self.0.lang();
        let lists = [
            (Role::Definition, language.definitions),
            (Role::Variable, language.variables),
            (Role::Binding, language.bindings),
            (Role::Namespace, language.namespaces),
        ];
        let rows = lists
            .into_iter()
            .flat_map(|(role, list)| list.split_whitespace().map(move |item| (role, item)));
        let roles: HashMap<_, _> = rows
            .map(|(role, item)| {
                let (kind, field) = item.split_once(':').unwrap_or((item, "name"));
                (kind, (role, field))
            })
            .collect();
        let mut found = Vec::new();
        // The levels around the node at hand: where each ends, its name, and whether it is a namespace.
        let mut levels: Vec<(usize, String, bool)> = Vec::new();
        let (mut function_end, mut namespaces) = (0, HashSet::new());
        walk(self.root(), |node, ancestors| {
            if !node.is_named() {
                return false;
            }
            let is_local = node.start_byte() < function_end;
            if is_function(node) {
                function_end = function_end.max(node.end_byte());
            }
            let Some(&(role, field)) = roles.get(node.kind()) else { return true };
            let value =
                || node.child_by_field_name("value").or_else(|| node.child_by_field_name("right"));
            let has_body = || node.child_by_field_name("body").is_some();
            let counts = match role {
                Role::Variable if !is_local => true,
                Role::Binding if !is_local && exported(self.text_of(node)).is_some() => true,
                Role::Variable | Role::Binding => value().is_some_and(is_function),
                // `struct point p` only uses the type.
                Role::Definition | Role::Namespace => {
                    !node.kind().ends_with("_specifier") || has_body()
                }
            };
            let is_namespace = role == Role::Namespace;
            let is_to_the_end = is_namespace && !has_body();
            let end = if is_to_the_end { usize::MAX } else { node.end_byte() };
            let names = if counts { self.names_of(node, field) } else { Vec::new() };
            for (number, name) in names.iter().enumerate() {
                levels.truncate(levels.len() - number.min(1));
                levels.retain(|level| level.0 > node.start_byte() && !(is_to_the_end && level.2));
                let mut own = name.as_str();
                // `shop::Cart::total` may be defined outside the braces of its namespace.
                while let Some((first, rest)) = own.split_once('.')
                    && namespaces.contains(first)
                {
                    levels.push((end, first.to_owned(), true));
                    own = rest;
                }
                levels.push((end, own.to_owned(), is_namespace));
                if is_namespace {
                    namespaces.extend(name.split('.').map(str::to_owned));
                    continue;
                }
                let joined = |with_namespaces: bool| {
                    let kept = levels.iter().filter(|level| with_namespaces || !level.2);
                    kept.map(|level| level.1.as_str()).collect::<Vec<_>>().join(".")
                };
                let (first, last) = extent(node, ancestors, language.wrappers);
                let end = last.end_position();
                found.push(Definition {
                    name: joined(false),
                    full_name: levels.iter().any(|level| level.2).then(|| joined(true)),
                    lines: first.start_position().row + 1..=end.row + usize::from(end.column > 0),
                    bytes: first.start_byte()..last.end_byte(),
                });
            }
            levels.len() < MAX_LEVELS
        });
        found
    }

    /// The outermost definitions within any of `symbols`. `None` if errors leave that in doubt:
    /// one is inside them, or may hide another.
    pub fn select(&self, symbols: &[&str]) -> Option<Vec<Definition>> {
        let (mut chosen, mut end) = (self.definitions(), 0);
        chosen.retain(|one| symbols.iter().any(|symbol| one.is_within(symbol)));
        let faults = faults(self.root());
        let may_hide = |symbol: &&str| {
            let own = symbol.rsplit(['.', ':']).next().unwrap_or(symbol);
            let is_found = chosen.iter().any(|one| one.is_within(symbol));
            faults.iter().any(|&fault| may_define(self.text_of(fault), own))
                || !faults.is_empty() && !is_found && may_define(self.0.source(), symbol)
        };
        let is_damaged = |one: &Definition| {
            let next = faults.partition_point(|fault| fault.end_byte() < one.bytes.start);
            faults.get(next).is_some_and(|fault| fault.start_byte() <= one.bytes.end)
        };
        if symbols.iter().any(may_hide) || chosen.iter().any(is_damaged) {
            return None;
        }
        chosen.retain(|one| {
            let is_outermost = one.bytes.end > end;
            end = end.max(one.bytes.end);
            is_outermost
        });
        Some(chosen)
    }

    /// The text of `definition` without its comments and docstrings.
    pub fn code(&self, definition: &Definition) -> String {
        let (text, Range { start: mut from, end }) = (self.0.source(), definition.bytes.clone());
        let mut code = String::new();
        let top = self.root().descendant_for_byte_range(from, end);
        walk(top.unwrap_or_else(|| self.root()), |node, _| {
            let overlaps = node.start_byte() < end && node.end_byte() > from;
            let is_comment = overlaps && (node.kind().ends_with("comment") || is_docstring(node));
            if is_comment {
                code += text.get(from..node.start_byte()).unwrap_or_default();
                from = node.end_byte();
            }
            overlaps && !is_comment
        });
        code + text.get(from..end).unwrap_or_default()
    }

    /// Each that it defines, as `a, b = 1, 2` does two. An empty `field` means its first child.
    fn names_of(&self, node: Node<'_>, field: &str) -> Vec<String> {
        let is_it = |child: &Node<'_>| field.is_empty() || child.kind() == field;
        let mut written: Vec<_> = node.children_by_field_name(field, &mut node.walk()).collect();
        if written.is_empty() {
            written.extend(node.named_children(&mut node.walk()).find(is_it));
        }
        let mut names = Vec::new();
        for top in written {
            walk(top, |part, ancestors| {
                let is_aside = |holder: &Node<'_>| {
                    ["key", "right"]
                        .iter()
                        .any(|aside| holder.child_by_field_name(aside) == Some(part))
                };
                if !part.is_named() || ancestors.last().is_some_and(is_aside) {
                    return false;
                }
                let kind = part.kind();
                let is_several = part.named_child_count() > 0
                    && (kind.contains("pattern") || kind == "left_assignment_list");
                names.extend((!is_several).then(|| self.name_of(node, part)).flatten());
                is_several
            });
        }
        names
    }

    /// With the type that `node` is a method of.
    fn name_of(&self, node: Node<'_>, mut name: Node<'_>) -> Option<String> {
        while let Some(inner) = match name.kind() {
            "reference_type" | "pointer_type" => name.child_by_field_name("type"),
            "dynamic_type" => name.child_by_field_name("trait"),
            "scoped_type_identifier" => name.child_by_field_name("name"),
            "generic_type"
            | "type"
            | "reference_declarator"
            | "parenthesized_declarator"
            | "variable_name"
            | "variable_declaration" => name.named_child(0),
            _ => name.child_by_field_name("declarator"),
        } {
            name = inner;
        }
        let mut owner = None;
        if let Some(receiver) = node.child_by_field_name("receiver") {
            walk(receiver, |part, _| {
                owner = owner.or((part.kind() == "type_identifier").then_some(part));
                owner.is_none()
            });
        }
        let parts = owner.into_iter().chain([name]).map(|part| self.text_of(part));
        dotted(&parts.collect::<Vec<_>>().join("."))
    }
}

/// `Cart<T>::total` and `Cart.prototype.total` as `Cart.total`. `None` for what is no name.
fn dotted(written: &str) -> Option<String> {
    let levels = exported(written)
        .unwrap_or(written)
        .split(['.', ':', '\\'])
        .filter(|level| !matches!(*level, "" | "prototype" | "this"));
    let levels =
        levels.map(|level| level.split('<').next().unwrap_or(level).trim_matches(['"', '\'', ' ']));
    let name = levels.collect::<Vec<_>>().join(".");
    let is_name =
        !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_.$#?!=~-".contains(c));
    is_name.then_some(name)
}

/// What follows `exports.` or `module.exports.`.
fn exported(written: &str) -> Option<&str> {
    written.strip_prefix("module.").unwrap_or(written).strip_prefix("exports.")
}

/// In Python, a string that is a statement of its own.
fn is_docstring(node: Node<'_>) -> bool {
    let is_in_block = |node: Node<'_>| node.parent().is_some_and(|parent| parent.kind() == "block");
    node.kind() == "expression_statement"
        && node.child_count() == 1
        && node.child(0).is_some_and(|only| only.kind() == "string")
        && is_in_block(node)
}

fn is_function(node: Node<'_>) -> bool {
    let kind = node.kind();
    ["func", "method", "lambda", "constructor", "accessor", "anonymous_initializer"]
        .iter()
        .any(|word| kind.contains(word))
}

/// The first and the last node of a definition, with its wrappers, the attributes above it and
/// the accessors below it.
fn extent<'t>(node: Node<'t>, ancestors: &[Node<'t>], wrappers: &str) -> (Node<'t>, Node<'t>) {
    let mut last = node;
    for &parent in ancestors.iter().rev() {
        let is_wrapper = wrappers.split(' ').any(|kind| kind == parent.kind());
        let has_another = || {
            let is_twin = |child: Node<'_>| child.kind_id() == last.kind_id() && child != last;
            parent.named_children(&mut parent.walk()).any(is_twin)
        };
        if !is_wrapper || has_another() {
            break;
        }
        last = parent;
    }
    let is_attribute = |node: &Node<'_>| matches!(node.kind(), "attribute_item" | "decorator");
    let above = std::iter::successors(last.prev_named_sibling(), Node::prev_named_sibling);
    let attributes =
        above.take_while(|one| is_attribute(one) || one.is_extra()).filter(is_attribute);
    let is_accessor = |node: &Node<'_>| matches!(node.kind(), "getter" | "setter");
    let below = std::iter::successors(last.next_named_sibling(), Node::next_named_sibling);
    let accessors = below.take_while(|one| is_accessor(one) || one.is_extra()).filter(is_accessor);
    (attributes.last().unwrap_or(last), accessors.last().unwrap_or(last))
}
