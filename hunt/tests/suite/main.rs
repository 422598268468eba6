mod meanings;
mod miscompiles;
mod rules;
mod widths;
