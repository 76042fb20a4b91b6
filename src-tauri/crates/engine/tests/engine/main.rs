//! The engine on real temporary homes. One binary, so that it links once.

mod cache;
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
mod search;
mod trash;
mod versions;
mod watching;
