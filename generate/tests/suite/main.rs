mod generator;
mod mutate;
mod reduce;
mod sweep;
