//! The rules of validity and the repairs, on composed logs of every format.

mod branch;
mod events;
mod frames;
mod fuzz;
mod order;
mod recovery;
mod rules;
mod sent;
mod seqs;
mod size;
mod support;
