mod interpreter;
mod planted;
mod properties;
