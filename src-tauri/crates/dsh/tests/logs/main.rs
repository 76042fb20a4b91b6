//! The rules of validity and the repairs, on composed logs of every format.

mod events;
mod frames;
mod fuzz;
mod order;
mod rules;
mod seqs;
mod size;
mod support;
