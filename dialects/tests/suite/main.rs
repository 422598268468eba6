//! The meanings, rules and syntax of the standard dialects.

mod interpreter;
mod meanings;
mod notation;
mod op_table;
mod rules;
mod syntax;
