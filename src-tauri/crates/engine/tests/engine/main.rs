//! The engine on real temporary homes. One binary, so that it links once.

mod crash;
mod erase;
mod fixture;
mod guards;
mod model;
mod notices;
mod organize;
mod queue;
mod reading;
mod trash;
mod watching;
