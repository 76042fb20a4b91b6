//! The engine on real temporary homes. One binary, so that it links once.

mod ask;
mod cache;
mod consent;
mod crash;
mod doctor;
mod doctor_home;
mod doctor_own;
mod erase;
mod fixture;
mod guards;
#[cfg(windows)]
mod held;
mod inbox;
mod live;
mod model;
mod notices;
mod organize;
mod pushes;
mod queue;
mod queued_repairs;
mod reading;
mod recovery;
mod relatives;
mod relink;
mod replacements;
mod search;
mod service;
mod shapes;
mod spelling;
mod stand_in;
mod statuses;
mod trash;
mod undo;
mod versions;
mod watching;
mod workspaces;
