mod miscompiles;
mod sweep;
