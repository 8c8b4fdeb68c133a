//! Outlines a file in one walk of its syntax tree.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::grammar::{Grammar, Role};
use super::naming::{Named, named, type_name};
use super::{Definition, Outline, SymbolKind};

pub fn outline(grammar: &Grammar, text: &str, deadline: Option<Instant>) -> Option<Outline> {
    let tree = parse(grammar, text, deadline)?;
    let mut roles = vec![None; tree.language().node_kind_count()];
    let mut walk = Walk { text, outline: Outline::default(), scopes: Vec::new(), attribute_line: None };
    // A loop rather than recursion, since code can nest deeper than the stack.
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let role = match roles.get_mut(usize::from(node.kind_id())) {
            Some(role) if node.is_named() => *role.get_or_insert_with(|| grammar.role(node.kind())),
            _ => None,
        };
        walk.visit(node, role);
        if matches!(role, Some(Role::Prose | Role::Import | Role::Attribute)) || !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some(walk.outline);
                }
            }
        }
    }
}

fn parse(grammar: &Grammar, text: &str, deadline: Option<Instant>) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&(grammar.language)()).ok()?;
    let mut stop_if_late = |_: &ParseState| match deadline {
        Some(deadline) if Instant::now() >= deadline => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let options = ParseOptions::new().progress_callback(&mut stop_if_late);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}

struct Walk<'a> {
    text: &'a str,
    outline: Outline,
    scopes: Vec<Scope<'a>>,
    /// Where the attributes that were just passed began.
    attribute_line: Option<u32>,
}

/// What holds for the nodes that start before the byte `end`.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    end: usize,
    definition: Option<usize>,
    owner: Option<&'a str>,
    in_function: bool,
    in_closure: bool,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, node: Node, role: Option<Role>) {
        let Some(role) = role else {
            self.attribute_line = None;
            return;
        };
        while self.scopes.pop_if(|scope| scope.end <= node.start_byte()).is_some() {}
        let scope = Scope { end: node.end_byte(), ..self.scopes.last().copied().unwrap_or_default() };
        let first_line = self.attribute_line.take().unwrap_or(line_of(node));
        match role {
            Role::Prose => self.outline.prose.push(node.byte_range()),
            Role::Import => self.outline.imports.push(node.byte_range()),
            Role::Attribute => self.attribute_line = Some(first_line),
            Role::Closure => self.scopes.push(Scope { in_closure: true, owner: None, ..scope }),
            Role::Extends => self.scopes.push(Scope { owner: type_name(node).map(|name| self.source(name)), ..scope }),
            Role::Defines(SymbolKind::Prototype) if scope.in_function => {}
            Role::Defines(kind) => {
                let is_variable =
                    |found: &Named| found.kind == SymbolKind::Value && (scope.in_function || scope.in_closure);
                if let Some(found) = named(node, kind).filter(|found| !is_variable(found)) {
                    self.define(node, &found, first_line, scope);
                }
            }
        }
    }

    fn define(&mut self, node: Node, found: &Named, first_line: u32, scope: Scope<'a>) {
        let name = self.source(found.name).trim_start_matches(['#', '$']);
        let end = node.end_position();
        // A macro's node takes in the line break after it.
        let last_line = line_of(found.name).max(end.row as u32 + u32::from(end.column > 0));
        let signature_end = match (found.kind, found.body) {
            (SymbolKind::Prototype, _) | (SymbolKind::Function, None) if node.kind() != "macro_definition" => last_line,
            // The token before the body, because Python's body starts on the line after its colon.
            (_, Some(body)) => body.prev_sibling().map_or(line_of(body), |before| {
                std::iter::successors(Some(before), Node::prev_sibling)
                    .find(|node| !node.is_extra())
                    .map_or(line_of(body), |node| node.end_position().row as u32 + 1)
            }),
            _ => line_of(found.name),
        };
        self.scopes.push(Scope {
            definition: Some(self.outline.definitions.len()),
            owner: match found.kind {
                // Python's `a = b = 1` nests one assignment in another.
                SymbolKind::Value if node.kind() == "assignment" => scope.owner,
                SymbolKind::Type | SymbolKind::Value => Some(name),
                SymbolKind::Function | SymbolKind::Prototype => None,
            },
            in_function: scope.in_function || matches!(found.kind, SymbolKind::Function | SymbolKind::Prototype),
            ..scope
        });
        // The constants of a C enum are named without it.
        let outer = scope.owner.filter(|_| node.kind() != "enumerator");
        self.outline.definitions.push(Definition {
            name: name.to_owned(),
            owner: found.owner.map(|owner| self.source(owner)).or(outer).map(str::to_owned),
            kind: found.kind,
            lines: first_line..=last_line,
            signature: line_of(found.name)..=signature_end,
            is_local: scope.in_function,
            name_offset: found.name.end_byte() - name.len(),
            parent: scope.definition,
        });
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}
