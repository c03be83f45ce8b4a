//! The library and the program from outside, in one binary so that it links once.

mod bad_input;
mod commands;
mod controller;
mod eclipses;
mod host;
mod layers;
mod output;
mod program;
mod reference;
mod window;
mod world;
