//! Expressions, with a lasting name for each numbered variable.

use std::collections::HashMap;

use crate::expr::{Kind, lex};
use crate::read::fill::{double_escaped_quotes, list, rewrite};
use crate::read::lists::arguments_of;
use crate::read::repeats::capped;

#[derive(Default)]
pub struct Variables<'a> {
    /// What each stands for: a column, or the function that computed it.
    names: HashMap<&'a str, &'a str>,
}

impl<'a> Variables<'a> {
    pub fn name(&mut self, variable: &'a str, name: &'a str) {
        self.names.insert(variable, capped(name));
    }

    /// Reads `$20 := SUM($3)`, and gives its value.
    pub fn define(&mut self, assignment: &'a str) -> String {
        let Some((variable, value)) = assignment.split_once(" := ") else { return self.plain(assignment) };
        let function = value
            .split_once('(')
            .map(|(function, _)| function)
            .filter(|name| lex(name).all(|token| token.kind == Kind::Word));
        if let Some(name) = self.names.get(value).copied().or(function) {
            self.name(variable, name);
        }
        self.plain(value)
    }

    pub fn plain(&self, text: &str) -> String {
        rewrite(&double_escaped_quotes(text), |tokens, written| {
            let Some(variable) = tokens.first().filter(|token| is_variable(token.text)) else { return 0 };
            written.push_str(self.names.get(variable.text).unwrap_or(&"expr"));
            1
        })
    }

    /// The arguments of `and(a, b)`.
    pub fn conditions(&self, text: &str) -> Vec<String> {
        let text = self.plain(text);
        list(arguments_of("and", &text).unwrap_or(&text))
    }
}

pub fn is_variable(word: &str) -> bool {
    word.strip_prefix('$').is_some_and(|number| number.parse::<u32>().is_ok())
}
