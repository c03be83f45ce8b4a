//! The library and the program from outside, in one binary so that it links once.

mod allocation;
mod bad_input;
#[path = "../../src/bench/brute_force.rs"]
mod brute_force;
mod commands;
mod controller;
mod crowds;
mod eclipses;
mod finder;
mod host;
mod layers;
mod light;
mod meter;
mod near;
mod observer;
mod output;
mod program;
mod reader;
mod reference;
mod shine;
mod sleep;
mod suite;
mod table;
mod terrain;
mod tiers;
mod traced;
mod window;
mod world;
