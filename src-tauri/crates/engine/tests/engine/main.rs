//! The engine on real temporary homes. One binary, so that it links once.

mod crash;
mod doctor;
mod erase;
mod fixture;
mod guards;
mod model;
mod notices;
mod organize;
mod queue;
mod reading;
mod relink;
mod trash;
mod versions;
mod watching;
