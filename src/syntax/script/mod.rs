//! Python, JavaScript and TypeScript, as one small tree of our own. Statements and expressions are
//! not told apart, and whatever nests to the left in a grammar is a flat list here.

mod javascript;
mod lower;
mod python;

use std::ops::Range;
use std::rc::Rc;

use super::grammar::{self, Grammar, Limit};
use super::memo::Memo;

/// The name to which a JavaScript module's exports are assigned.
pub(crate) const EXPORTS: &str = "exports";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    Python,
    JavaScript,
    TypeScript,
}

pub(crate) struct Script {
    pub(crate) body: Node,
    /// The stretches that did not parse. Whatever was recognised inside them is in `body` too.
    pub(crate) unparsed: Vec<Range<usize>>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub(crate) form: Form,
    pub(crate) range: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Form {
    /// A string with its escapes decoded, or a regular expression's pattern.
    Text(String),
    /// A number, `true`, `false` or `null`, spelled as in JSON.
    Literal(String),
    Name(String),
    Template(Vec<Node>),
    List(Vec<Node>),
    /// Holds `Pair`s and `Spread`s.
    Map(Vec<Node>),
    /// An entry of a map, or a keyword argument.
    Pair(Box<Node>, Box<Node>),
    Spread(Box<Node>),
    /// A target and its default value.
    Default(Box<Node>, Box<Node>),
    /// A value, then what is looked up in it or called, each with the offset where it ends.
    Chain(Box<Node>, Vec<(Link, usize)>),
    Operation(Box<Node>, Vec<(Operator, Node)>),
    Not(Box<Node>),
    /// A number or truth value that is computed from these.
    Scalar(Vec<Node>),
    /// The test of whether this file is the program, and not an import.
    IsEntry,
    Function(Rc<Function>),
    /// The bases, and a body that assigns the members.
    Class(Vec<Node>, Box<Node>),
    /// A module, or one member of it.
    Import(String, Option<String>),
    Assign(Binding, Box<Node>, Box<Node>),
    /// Python's `global` and `nonlocal`.
    Outer(Vec<String>),
    /// Has the value of its last node.
    Block(Vec<Node>),
    /// A block with variables of its own.
    Scope(Box<Node>),
    /// Tests and what each leads to. An arm with no test is taken if no other is.
    Choice(Vec<(Option<Node>, Node)>),
    /// A target, what it runs over, and a body. Its value is the list of the body's values.
    Each(Box<Node>, Box<Node>, Box<Node>),
    /// Code that runs only after an error.
    Handler(Box<Node>),
    Return(Box<Node>),
    Yield(Box<Node>),
    /// `raise`, `throw`, `break` or `continue`.
    Jump(Box<Node>),
}

#[derive(Debug)]
pub(crate) enum Link {
    Member(Node),
    Slice {
        from: Option<usize>,
        reverses: bool,
    },
    Call(Vec<Node>),
    /// A tagged template, as in zx's `` $`ls` ``.
    Tag(Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Divide,
    Percent,
    /// `|`, which merges dictionaries.
    Union,
    And,
    Or,
    In,
    NotIn,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// Makes a variable in the current scope.
    Local,
    /// Changes the nearest variable of that name.
    Nearest,
}

#[derive(Debug)]
pub(crate) struct Function {
    /// Targets, as on the left of an assignment.
    pub(crate) parameters: Vec<Node>,
    pub(crate) body: Node,
    pub(crate) receiver: Receiver,
}

/// How a function learns of the object that it was called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Receiver {
    None,
    This,
    FirstParameter,
}

pub(crate) fn parse(code: &str, dialect: Dialect) -> Result<Rc<Script>, Limit> {
    thread_local!(static MEMO: Memo<Script> = const { Memo::new() });
    let (grammar, form): (_, lower::Rules) = match dialect {
        Dialect::Python => (Grammar::Python, python::form),
        Dialect::JavaScript => (Grammar::JavaScript, javascript::form),
        Dialect::TypeScript => (Grammar::TypeScript, javascript::form),
    };
    let parse = || {
        let tree = grammar::parse(grammar, code)?;
        Ok(Script { body: lower::tree(&tree, code, form)?, unparsed: grammar::errors(&tree) })
    };
    MEMO.with(|memo| memo.recall(grammar, code, parse))
}
