//! Ships that are flown. One falls on a conic about the body in whose sphere of influence it is, and thrust changes
//! that conic in fixed steps. So a coast has no error of integration, whatever the time warp.

pub mod components;
mod contact;
mod hazards;
mod piloting;
mod system;
mod taking;
#[cfg(test)]
mod tests;
mod voyage;
