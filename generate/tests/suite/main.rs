mod generator;
mod reduce;
mod sweep;
