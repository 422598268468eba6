mod rules;
mod widths;
